const SEARCH_FORMATS = new Map([["grep", "headed matches"], ["glob", "paths"]])

// Returns the [pattern, action] rules that allow hints. A hint with a redirection keeps `defaultAction`.
const buildHintRules = (defaultAction) =>
  settings.recallPrefixes.flatMap((prefix) => [[`${prefix} *`, "allow"], [`${prefix} *>*`, defaultAction]])

// OpenCode 1 and Kilo

// If commands need approval, adds rules to `config` that allow hints.
const allowHintsInConfig = (config) => {
  const bashPermission = config.permission?.bash ?? {}
  const rules = typeof bashPermission === "string" ? { "*": bashPermission } : bashPermission
  const defaultAction = rules["*"] ?? config.permission?.["*"] ?? settings.defaultPermission
  const hasShell = defaultAction === "ask" || Object.values(rules).some((action) => action !== "deny")
  if (defaultAction === "allow" || !hasShell) return
  const hintRules = buildHintRules(defaultAction).filter(([pattern]) => !(pattern in rules))
  // The last matching rule wins, so the hint rules override only the catch-all rule.
  const entries = Object.entries(rules)
  entries.splice(Object.keys(rules).indexOf("*") + 1, 0, ...hintRules)
  config.permission ??= {}
  config.permission.bash = Object.fromEntries(entries)
}

// Resolves to the filtered output of a finished call of `tool`, or to "" to keep the original.
const filterVersion1Result = async (tool, args, { output, metadata }, directory) => {
  if (SEARCH_FORMATS.has(tool)) return filterOutput({ searchFormat: SEARCH_FORMATS.get(tool), directory, output })
  // A call that timed out or was aborted has no exit code, and its output ends with the host's own message.
  if (tool !== "bash" || !Number.isInteger(metadata?.exit)) return ""
  const { exit, outputPath } = metadata
  return filterOutput({ command: args.command, directory, workdir: args.workdir, exit, outputPath, output })
}

const server = async ({ directory }) => ({
  config: async (config) => allowHintsInConfig(config),
  "shell.env": async (_, { env }) => {
    env.CGSH_HOOK = settings.host
  },
  // The note is appended to the last system message, since some models accept only one.
  "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
    if (!sessionID || !system.length) return
    const note = await getNote(directory)
    if (note) system[system.length - 1] += `\n\n${note}`
  },
  "tool.execute.after": async ({ tool, args }, result) => {
    if (typeof result?.output !== "string") return
    result.output = (await filterVersion1Result(tool, args, result, directory)) || result.output
  },
})

// OpenCode 2

// If commands of `agent` need approval, inserts rules that allow hints directly after its catch-all rule.
const allowHintsForAgent = (agent) => {
  const isShellRule = ({ action }) => action === "shell" || action === "*"
  const index = agent.permissions.findLastIndex((rule) => isShellRule(rule) && rule.resource === "*")
  const defaultEffect = agent.permissions[index]?.effect ?? "ask"
  const laterRules = agent.permissions.slice(index + 1).filter(isShellRule)
  const hasShell = defaultEffect === "ask" || laterRules.some(({ effect }) => effect !== "deny")
  if (defaultEffect === "allow" || !hasShell) return
  const hintRules = buildHintRules(defaultEffect).map(([resource, effect]) => ({ action: "shell", resource, effect }))
  agent.permissions = agent.permissions.toSpliced(index + 1, 0, ...hintRules)
}

// Resolves to the filtered `output` of a finished call of `tool`, or to "" to keep the original.
const filterVersion2Result = async (tool, input, output, metadata, directory) => {
  if (SEARCH_FORMATS.has(tool)) return filterOutput({ searchFormat: SEARCH_FORMATS.get(tool), directory, output })
  // A call that timed out, was killed or runs in the background has no exit code.
  if (tool !== "shell" || !Number.isInteger(metadata?.exit) || metadata.timeout) return ""
  const call = { command: input.command, directory, workdir: input.workdir, exit: metadata.exit, output }
  if (metadata.truncated) {
    call.outputPath = output.match(/\n\[showing [^;\n]*; full output saved to (.+)\]$/)?.[1]
    if (!call.outputPath) return ""
  }
  return filterOutput({ ...call, isExitReported: true })
}

const setup = async (context) => {
  const { directory } = context.location
  await context.shell.hook("create.before", ({ env }) => {
    env.CGSH_HOOK = settings.host
  })
  // Transforms run in the order of their registration, and the user's rules are registered after a plugin's setup.
  let hintRegistration
  await context.session.hook("context", async ({ system }) => {
    await (hintRegistration ??= context.agent.transform((agents) => {
      for (const { id } of agents.list()) agents.update(id, allowHintsForAgent)
    }))
    const note = await getNote(directory)
    if (note) system.push({ type: "text", text: note })
  })
  // A result's content is a string or a list of parts. The first part is the output, and a later one the exit code.
  await context.tool.hook("execute.after", async (event) => {
    if (event.status !== "completed") return
    const { content, metadata } = event.result
    const [firstPart, ...otherParts] = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? [])
    if (firstPart?.type !== "text") return
    const text = await filterVersion2Result(event.tool, event.input, firstPart.text, metadata, directory)
    if (text) event.result = { ...event.result, content: [{ ...firstPart, text }, ...otherParts] }
  })
}

export default { id: "cgsh", server, setup }
