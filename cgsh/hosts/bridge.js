// The shared first part of each plugin, which calls cgsh's Python hook.
// `cgsh install` writes `settings` above this code and the host-specific part below it.
import { execFile } from "node:child_process"

// Resolves to the hook's stdout for `request`. That is "" if cgsh is missing, fails, times out or prints nothing.
const runHook = (request) =>
  new Promise((resolve) => {
    const [program, ...args] = settings.hook
    const options = { timeout: settings.timeout, killSignal: "SIGKILL", maxBuffer: Infinity }
    const child = execFile(program, args, options, (error, stdout) => resolve(error ? "" : stdout))
    child.stdin.on("error", () => {})
    child.stdin.end(JSON.stringify(request))
  }).catch(() => "")

const countLineEndings = (text) => (text.match(/\r\n?|\n/g) ?? []).length

// The calls whose latest output was long. Python never sees a short run, and must not compare a rerun across one.
const longCalls = new Set()

// Resolves to the filtered output of `call`, or to "" to keep the original. A short output starts no process.
const filterOutput = async (call) => {
  const key = JSON.stringify([call.directory, call.workdir, call.command])
  const followsLongRun = longCalls.delete(key)
  if (!call.outputPath && countLineEndings(call.output) < settings.minLineEndings) return ""
  longCalls.add(key)
  return runHook({ ...call, followsLongRun })
}

// The note is cached for each directory, because a change to the system prompt would invalidate the prompt cache.
const notesByDirectory = {}
const getNote = (directory) => (notesByDirectory[directory] ??= runHook({ directory }))
