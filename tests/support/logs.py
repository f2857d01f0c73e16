"""Generates build logs, and the logs that CI systems make of them."""

import io
import re

from cgsh.engine.truncation.sampler import OutputSampler

WORDS = ["amber", "basil", "cedar", "delta", "ember", "fjord", "grove", "hazel", "ivory", "jetty", "kiosk"]
TIMESTAMP = "2026-03-04T05:06:07.1234567Z "


def generate_distinct_lines(count, start=0):
    """Return `count` lines of which no two are similar, so that only truncation can hide any."""
    numbers = range(start, start + count)
    return [" ".join(WORDS[n // 11**digit_index % 11] for digit_index in range(5)) + "\n" for n in numbers]


def format_github_step(command, lines, exit_code=0):
    header = [f"##[group]Run {command}\n", f"\x1b[36;1m{command}\x1b[0m\n", "shell: /usr/bin/bash -e {0}\n"]
    footer = [f"##[error]Process completed with exit code {exit_code}.\n"] if exit_code else []
    return [*header, "##[endgroup]\n", *lines, *footer]


def format_github_job(*steps, name=None):
    """Return the log of `steps` as the API gives it or, with a job `name`, as `gh run view --log` prints it."""
    lines = ["Current runner version: '2.330.0'\n", *(line for step in steps for line in step), "Post job cleanup.\n"]
    lines += [*generate_distinct_lines(400, 150_000), "Cleaning up orphan processes\n"]
    if name:
        return "".join(f"{name}\tUNKNOWN STEP\t{TIMESTAMP}{line}" for line in lines).replace("\x1b", "^[")
    return "".join(TIMESTAMP + line for line in lines)


def sample_output(output, chunk_size=256 * 1024):
    sampler, stream = OutputSampler(), io.BytesIO(output.encode())
    while chunk := stream.read(chunk_size):
        sampler.add_chunk(chunk)
    return sampler


def count_markers(text):
    return len(re.findall(r"^\[lines? \d", text, re.MULTILINE))
