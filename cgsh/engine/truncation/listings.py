"""Finds the diffs and searches in a plan, and divides a budget between them and the other text."""

from bisect import bisect_right
from itertools import groupby

from cgsh.engine.line import Line
from cgsh.engine.plan import Plan
from cgsh.engine.truncation.diff_counter import DiffCounter
from cgsh.engine.truncation.diffs import DiffListing
from cgsh.engine.truncation.listing import Listing
from cgsh.engine.truncation.searches import SearchListing, find_sampled_files
from cgsh.engine.truncation.sizes import estimate_size

TYPE_CHECKING = False
if TYPE_CHECKING:
    from cgsh.engine.plan import SearchFile

_MIN_LISTING_FRACTION = 0.15  # of the text; a smaller diff is part of a log
_MAX_TEXT_FRACTION = 0.4  # of the budget, for other text beside listings that do not fit
_MIN_LISTING_SIZE = 100  # characters; the totals and a marker


def truncate_listings(plan: Plan, fixed_lines: set[Line], max_size: int) -> set[Line]:
    """Truncate the diffs and searches outside `fixed_lines` to their share of `max_size` characters.

    Return the lines that further truncation must keep.
    """
    lines = [line for line in plan.lines if line not in fixed_lines]
    listings = _find_listings(plan, lines)
    total_size = estimate_size([line for line in lines if line.is_shown])
    listing_size = sum(listing.size for listing in listings)
    if listing_size < total_size * _MIN_LISTING_FRACTION and not (plan.sampled_diff_files or plan.sampled_matches):
        return set()
    remaining_size = max_size - min(total_size - listing_size, int(max_size * _MAX_TEXT_FRACTION))
    if remaining_size < len(listings) * _MIN_LISTING_SIZE:
        return set()
    for index, listing in enumerate(sorted(listings, key=lambda listing: listing.size)):
        share = remaining_size // (len(listings) - index)
        if listing.size > share or plan.sampled_diff_files or plan.sampled_matches:
            listing.truncate(share)
        else:
            listing.keep_whole()
        remaining_size -= min(listing.size, share)
    kept_lines = {line for listing in listings for line in listing.lines if line.is_shown}
    return kept_lines.union(plan.index_rows, *[listing.required_lines for listing in listings])


def _find_listings(plan: Plan, lines: list[Line]) -> list[Listing]:
    """Return a listing for each part of the command whose `lines` hold a diff or search results."""
    if plan.sampled_diff_files:
        return [DiffListing(plan, lines, plan.sampled_diff_files)]
    if plan.sampled_matches:
        return [SearchListing(plan, lines, find_sampled_files(lines, plan.sampled_matches), plan.sampled_matches)]
    listings: list[Listing] = []
    part_starts = plan.change_log.part_starts
    files_by_part: dict[int, list[SearchFile]] = {}
    for file in plan.search_files:
        files_by_part.setdefault(bisect_right(part_starts, file[1][0].number), []).append(file)
    for part_index, group in groupby(lines, lambda line: bisect_right(part_starts, line.number)):
        part_lines = list(group)
        counter = DiffCounter()
        if any(line.source.startswith(("@@", "diff --git ")) for line in part_lines):
            # A diff in a failure's report compares values, not files.
            item_lines = {line for item_list in plan.item_lists for line in item_list.sort_keys}
            counter.add_lines([line for line in part_lines if line not in item_lines])
        if diff_files := counter.get_named_files():
            listings.append(DiffListing(plan, part_lines, diff_files))
        elif part_index in files_by_part:
            listings.append(SearchListing(plan, part_lines, files_by_part[part_index], []))
    return listings
