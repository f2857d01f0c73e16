// Returns the format of the result of Pi's search tool `toolName`, or undefined for any other tool.
const getSearchFormat = (toolName, input) => {
  if (toolName === "find") return "paths"
  if (toolName === "grep") return input.context > 0 ? "numbered matches with context" : "numbered matches"
}

// Resolves to the filtered `output` of a finished call, or to "" to keep the original.
const filterResult = async ({ toolName, input, isError, details, structuredContent }, output, directory) => {
  const searchFormat = getSearchFormat(toolName, input)
  if (searchFormat && !isError) return filterOutput({ searchFormat, directory, output })
  // A call that timed out, or that another extension edited, has no exit code.
  const exit = structuredContent?.exit_code
  if (toolName !== "bash" || !Number.isInteger(exit) || details?.fullOutputError) return ""
  if (exit) output = output.replace(/\n\nCommand exited with code \d+$/, "")
  return filterOutput({ command: input.command, directory, exit, outputPath: details?.fullOutputPath, output })
}

export default (pi) => {
  pi.on("before_agent_start", async ({ systemPromptOptions }, { cwd }) => {
    const note = await getNote(cwd)
    if (note) systemPromptOptions.sections.cgsh = note
  })

  pi.on("tool_result", async (event, { cwd }) => {
    const { parentToolCallId, content, structuredContent } = event
    const [firstPart, ...otherParts] = content
    if (parentToolCallId || firstPart?.type !== "text") return // a call with a parent comes from a script
    const text = await filterResult(event, firstPart.text, cwd)
    if (text) return { content: [{ type: "text", text }, ...otherParts], structuredContent }
  })
}
