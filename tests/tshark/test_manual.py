"""The manual says what the plugin does."""

import re
import shlex
import subprocess
import sys

import pytest

from runner import PCAPS

REPO = PCAPS.parent
PAGES = [REPO / "README.md", PCAPS / "README.md", *sorted(REPO.glob("docs/*.md"))]


def examples():
    """Each command of a `console` block that reads a sample, with the output that the page shows for it."""
    for page in PAGES:
        for block in re.findall(r"^```console\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
            for example in re.split(r"^\$ ", block.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
                command, _, shown = example.partition("\n")
                if " pcaps/" in command:
                    yield pytest.param(command, shown, id=f"{page.name}: {command}")


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def fits(printed, shown):
    """Lines may be wrapped anywhere, and `…` stands for any text."""
    parts = (re.escape(part) for part in " ".join(shown.split()).split("…"))
    return re.fullmatch(".*".join(parts), " ".join(printed.split())) is not None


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


@pytest.mark.parametrize("command, shown", list(examples()))
def test_an_example_prints_what_the_manual_shows(mqlens, tshark, command, shown):
    assert shown.strip("…\n")
    program, *words = shlex.split(command)
    if program == "tshark":
        at = words.index("-r")
        printed = tshark.text(REPO / words[at + 1], *words[:at], *words[at + 2:])
    else:
        (mqlens.folder / "pcaps").symlink_to(PCAPS)
        script = "exec 2>&1; " + command.replace("mqlens", '"$0"', 1)
        printed = mqlens.execute("bash", "-c", script, mqlens.program).stdout
    assert fits(printed, shown), printed


def test_every_command_on_a_sample_shows_its_output():
    for page in PAGES:
        text = page.read_text("utf-8")
        assert not re.findall(r"^(?:mqlens|tshark)(?! open).* pcaps/.*", text, re.MULTILINE)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#: ]*)(?:#([^)]*))?\)", page.read_text("utf-8"))
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links]
    assert [(path, anchor) for path, anchor in targets
            if not path.exists() or anchor and anchor not in anchors(path)] == []
