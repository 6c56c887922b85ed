"""Print the linker script that keeps busy functions together. Started by scripts/order-functions."""

import re
import sys
import tempfile
from collections import Counter
from pathlib import Path

import workload
from measure import Contenders, Run

MESSAGES = 20_000
FEWEST_CALLS = MESSAGES // 10
CALLS = re.compile(r"^cfn=(_ZNK?6mqlens\w+).*\ncalls=(\d+)", re.MULTILINE)
HEAD = """/* The functions that run for every packet or message. Spread over the whole plugin, they
 * would miss the processor's instruction cache and TLB. A name that is missing or out of date costs only a
 * little time. scripts/order-functions writes this file. */
SECTIONS {
    .text.busy : {"""
TAIL = """    }
} INSERT BEFORE .text;"""


def without_signature(symbol: str) -> str:
    """The namespaces, class and name at the start of a mangled symbol, which change less often."""
    end = symbol.index("6mqlens")
    while length := re.match(r"\d+", symbol[end:]):
        end += length.end() + int(length[0])
    is_constructor = symbol[end] in "CD"
    return symbol[:end + is_constructor]


def busy_functions(run: Run) -> set[str]:
    profile = run.home / "callgrind.out"
    run.execute("valgrind", "--tool=callgrind", "--demangle=no", "--compress-strings=no",
                f"--callgrind-out-file={profile}")
    calls: Counter[str] = Counter()
    for symbol, count in CALLS.findall(profile.read_text()):
        calls[without_signature(symbol)] += int(count)
    return {name for name, count in calls.items() if count >= FEWEST_CALLS}


def main() -> None:
    listed: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        amqp, firemq = (Contenders(home, Path(sys.argv[1]), write(home / write.__name__, MESSAGES))
                        for write in (workload.write_amqp, workload.write_firemq))
        # What runs together stays together.
        for run in (amqp.plugin, amqp.plugin.adding("-Y", 'amqp1.properties.message_id == "a"'),
                    firemq.plugin, firemq.plugin.adding("-Y", 'firemq.props.message_id == "a"')):
            listed += sorted(busy_functions(run) - set(listed))
    print(HEAD, *(f"        *(.text.{name}*)" for name in listed), TAIL, sep="\n")


if __name__ == "__main__":
    main()
