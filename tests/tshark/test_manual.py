"""The manual says what the plugin does."""

import re
import shlex
import subprocess
import sys

import pytest

from runner import PCAPS

REPO = PCAPS.parent
PAGES = [REPO / "README.md", PCAPS / "README.md", *sorted(REPO.glob("docs/*.md"))]


def examples(page, program):
    text = (REPO / "docs" / page).read_text("utf-8")
    return [command.replace("\\\n", " ")
            for command in re.findall(rf"^{program} (?:.*\\\n)*.*", text, re.MULTILINE)]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def run(tshark, words):
    at = words.index("-r")
    return tshark.text(REPO / words[at + 1], *words[:at], *words[at + 2:])


def test_the_field_reference_is_current(tshark, tmp_path):
    listings = []
    for name in "fields", "defaultprefs":
        listings.append(tmp_path / name)
        listings[-1].write_bytes(tshark.execute("tshark", "-G", name))
    written = subprocess.run([sys.executable, REPO / "scripts/tools/reference.py", *listings],
                             capture_output=True, text=True, check=True).stdout
    assert written == (REPO / "docs/fields.md").read_text("utf-8"), "run scripts/field-reference"


def test_every_finding_is_explained(tshark):
    registered = set(re.findall(r"\t(?:amqp1|firemq|amqp091)\.finding\.(\w+)\t",
                                tshark.execute("tshark", "-G", "fields").decode(errors="replace")))
    first_columns = re.findall(r"^\| (`.*?) \|", (REPO / "docs/findings.md").read_text("utf-8"), re.MULTILINE)
    assert registered == set(re.findall(r"`(\w+)`", " ".join(first_columns)))


@pytest.mark.parametrize("example", examples("wireshark.md", "tshark"))
def test_a_filter_finds_something(tshark, example):
    assert run(tshark, shlex.split(example)[1:]).strip()


@pytest.mark.parametrize("recipe", examples("recipes.md", "mqlens"))
def test_a_recipe_finds_something(mqlens, recipe):
    (mqlens.folder / "pcaps").symlink_to(PCAPS)
    done = mqlens.execute("bash", "-o", "pipefail", "-c", recipe.replace("mqlens", '"$0"', 1), mqlens.program)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.strip()


def test_the_sample_report_is_current(mqlens):
    readme = (REPO / "README.md").read_text("utf-8")
    command, shown = re.search(r"\$ mqlens (.*)\n((?:.*\n)*?)```", readme).groups()
    (mqlens.folder / "pcaps").symlink_to(PCAPS)
    start = shown.split()
    assert mqlens.text(*shlex.split(command)).split()[:len(start)] == start


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#: ]*)(?:#([^)]*))?\)", page.read_text("utf-8"))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [(path, anchor) for path, anchor in targets
            if not path.exists() or anchor and anchor not in anchors(path)] == []
