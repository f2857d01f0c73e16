"""The filter keys that describe where a runner prints the name, location and message of a failing test."""

from cgsh.engine import keys


class Options(keys.Options):
    # The test's name
    name = keys.Patterns(
        "The lines after the first of a title that spans several lines. They may have the same groups as `from`. If"
        " several lines capture a `name`, the last names the test and the others name its suites."
    )
    under = keys.Patterns(
        "A heading above several reports, such as `FAIL cart.test.js`. Capture either their `file` and optionally"
        " `line`, or the `suite` of the titles that are indented below the heading."
    )
    separator = keys.Text("The text between the suite and the test name in a test id; a space by default.")
    entry = keys.Patterns(
        "A line in the runner's list of failed tests, with the same groups as `from` and optionally a `message`. The"
        " entry is merged into the test's report, or replaces a missing report. A group `selector`, which reruns only"
        " that test, is shown after its name.",
        "name",
    )

    # The extent of a report
    title_last = keys.Flag("The title is below its report. The report starts after the previous title or `until` line.")
    stacked = keys.Flag("Titles on consecutive lines share the report below them.")
    aside = keys.Patterns(
        "For a runner that prints a test's output before its result: the line that starts that output, with the test's"
        " `name`. The output is added to the test's report.",
        "name",
    )
    nested = keys.Flag(
        "The reports of subtests are indented inside the parent's report, which may continue below them."
    )
    reprinted = keys.Flag(
        "The runner prints the reports again at the end. Of identical reports, only the last is shown."
    )
    retried = keys.Flag("The runner may report one test several times. Of its equal reports, only the last is shown.")
    inner_run = keys.Patterns(
        "The first line of a run. Below an `output` line, the text from there to the next `end` line is a run that a"
        " test started, and stays part of that test's captured output."
    )
    end = keys.Patterns("The line that ends one run or package. Failures before and after it are listed separately.")

    # Source locations
    place = keys.Patterns(
        "Lines that give a source location. A stack frame has the groups `path` and `line`, and `message` if it"
        " includes one. The groups `file` and `line` give the location of the test's definition. A pattern with no"
        " group matches the source line that the runner marks as failing."
    )
    raised = keys.Text(
        "Whether the runner prints the error and the frame that raised it first (the default) or last.", "first", "last"
    )
    last_fails = keys.Flag(
        "Of several errors in a report, the last failed the test, although each has its raising frame first. Rust"
        " prints a caught panic in this way."
    )
    library = keys.Patterns(
        "Text that marks a stack frame as library code. It may be in the frame or in the `detail` line directly above."
    )
    listing = keys.Patterns(
        "Source lines around the failing line. The first failure shows them. Later failures omit those that are"
        " adjacent to a `place` line."
    )
    definition = keys.Patterns(
        "The source line that starts a function, such as `def total():`. Source lines above it are not shown."
    )
    pointer = keys.Patterns("A line of carets that marks the source line above it as the failing line.")

    # The message, which consists of every line that no other key matches
    message = keys.Patterns(
        "The first line of the error message, for a runner that prints other text before it. If the pattern has a"
        " group `message`, only that group is used."
    )
    value = keys.Patterns(
        "Lines that give the expected or the actual value, matched without their indentation. They are kept when a"
        " failure is reduced to one line. If a group `value` captures the value, they are omitted when the message"
        " already contains it."
    )
    omit = keys.Patterns("Text to remove when a failure is reduced to one line, such as `AssertionError: `.")
    ignore = keys.Patterns("Text to ignore when checking whether two failures have the same cause, such as an address.")
    detail = keys.Patterns("Other lines that are shown only for the first failure.")
    routine = keys.Patterns("Boilerplate lines that are omitted from every failure, including the first.")
    parameters = keys.Patterns(
        "Lines that give a test's parameters, such as `value = 3`. They are kept if the test's name does not show the"
        " values, as in `test_sum[value14]`."
    )
    output = keys.Patterns(
        "The line that starts a test's captured output. No other key applies inside that output. A failure that"
        " is reduced to one line keeps the output lines that a similar failure lacks."
    )
