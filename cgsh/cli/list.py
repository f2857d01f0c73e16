from collections.abc import Iterator

import click

from cgsh import catalogue, config
from cgsh.actions.registry import get_action_name
from cgsh.authoring.explaining import describe_ignored_files, escape_unprintable
from cgsh.catalogue.active import ActiveCatalogue
from cgsh.config.merged import Config
from cgsh.engine.filters import Catalogue, Filter
from cgsh.engine.json_schema import Table
from cgsh.engine.patterns.pattern import to_list
from cgsh.environment import Environment
from cgsh.errors import CgshError


@click.command()
@click.argument("name", required=False)
def command(name: str | None) -> None:
    """List all filters and where they come from, or describe the filter NAME."""
    environment = Environment()
    filters, configuration = catalogue.load_catalogue(environment), config.load_config(environment)
    if name is None:
        lines = _list_filters(filters, configuration)
    else:
        lines = _describe_filter(_find_filter(name, filters, configuration), filters, configuration)
    click.echo("\n".join(map(escape_unprintable, lines)))


def _list_filters(filters: ActiveCatalogue, configuration: Config) -> Iterator[str]:
    rows = [("FILTER", "FROM", "FOR")]
    for listed_filter in sorted(filters, key=lambda each: (not each.is_user_defined, each.name)):
        description = _describe_match(listed_filter)
        notes = _collect_notes(listed_filter, filters, configuration)
        if listed_filter.is_user_defined:
            notes.append(listed_filter.definition["path"])
        if notes:
            description += f" ({'; '.join(notes)})"
        rows.append((listed_filter.name, listed_filter.origin, description))
    name_width = max(len(name) for name, _, _ in rows)
    for name, origin, description in rows:
        yield f"{name:{name_width}}  {origin:8}  {description}"
    yield from describe_ignored_files(filters, configuration)


def _find_filter(name: str, filters: ActiveCatalogue, configuration: Config) -> Filter:
    """Return the filter called `name`, or else the one that the command `name` selects."""
    if named_filter := filters.get(name):
        return named_filter
    from cgsh.documents.errors import suggest_name
    from cgsh.engine.selection import Selection
    from cgsh.shell.command import Command

    for match in Selection(Command(name), filters, ()).filter_matches:
        return match.filter
    suggestion = suggest_name(name, [each.name for each in filters], "`cgsh list` lists all filters")
    problem = f"no filter is called {name!r}; {suggestion}"
    raise CgshError("\n".join([problem, *describe_ignored_files(filters, configuration)]))


def _describe_filter(named_filter: Filter, filters: Catalogue, configuration: Config) -> Iterator[str]:
    definition, match = named_filter.definition, named_filter.match
    yield f"Filter:   {named_filter.name} ({named_filter.origin})"
    if description := definition.get("description"):
        yield f"Does:     {description}"
    yield f"File:     {definition['path']}"
    yield f"For:      {_describe_match(named_filter)}"
    if match.signature and match.commands:
        yield "          and output with its signature, when a script or a runner starts the tool"
    if "leave_alone" in match.table:
        yield f"Except:   arguments that match {' or '.join(to_list(match.table['leave_alone']))}"
    yield f"Preset:   {configuration.settings.get_preset(named_filter.name)}"
    for note in _collect_notes(named_filter, filters, configuration):
        yield f"Note:     {note}"
    yield "Rules:"
    yield from _describe_rules(named_filter, filters)


def _describe_rules(defining_filter: Filter, filters: Catalogue, is_included: bool = False) -> Iterator[str]:
    """Yield a row for each rule, and below a `use` rule of the described filter, for each rule that it includes."""
    for number, rule in enumerate(defining_filter.definition.get("rule", ()), 1):
        yield f"{number:{8 if is_included else 4}} {_describe_rule(rule)}"
        if not is_included and (used_filter := filters.get(rule.get("use", ""))):
            yield from _describe_rules(used_filter, filters, is_included=True)


def _describe_rule(rule: Table) -> str:
    """Return the action of `rule`, its label or else its first pattern, and the keys that restrict the rule."""
    action = get_action_name(rule)
    text = action
    if subject := rule.get("as") or rule.get(action):
        text += f": {to_list(subject)[0]}"
    if "preset" in rule:
        text += f" (from the preset {rule['preset']})"
    if conditions := [key for key in rule if key.startswith(("if_", "unless_"))]:
        text += f" ({', '.join(conditions)})"
    return text


def _describe_match(listed_filter: Filter) -> str:
    """Return a phrase for the commands or outputs that select `listed_filter`."""
    match = listed_filter.match
    if match.commands:
        return ", ".join(match.commands)
    if pattern := match.table.get("pattern") or match.table.get("opening"):
        return f"commands that match {pattern}"
    if match.signature:
        return "output with its signature"
    return "no command; shared rules"


def _collect_notes(listed_filter: Filter, filters: Catalogue, configuration: Config) -> list[str]:
    name = listed_filter.name
    origins = [origin for origin, index in filters.indexes.items() if name in index["filters"]]
    notes = [f"overrides the {origin} one" for origin in origins[1:]]
    if name in configuration.settings.disabled_filters:
        notes.append("disabled in config.toml")
    if name in configuration.backed_off:
        notes.append("backed off to lossless")
    return notes
