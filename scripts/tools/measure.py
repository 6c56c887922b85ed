"""Runs tshark or the mqlens command under a meter, for the benchmarks."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from typing import NamedTuple

MQLENS_ENV = Path(__file__).resolve().parents[1] / "mqlens-env"
INSTRUCTION_COUNTS = r" (?:I +refs|I1 +misses): +([\d,]+)"
TIMED_ROUNDS = 3
TIMED_CORE = max(os.sched_getaffinity(0))

Word = str | Path


class Usage(NamedTuple):
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Run:
    home: Path
    plugins: Path
    words: tuple[Word, ...]

    def adding(self, *options: Word) -> "Run":
        return replace(self, words=(*self.words, *options))

    def execute(self, *meter: Word, keeps_output: bool = False) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LC_ALL": "C.UTF-8",
                       "WIRESHARK_PLUGIN_DIR": str(self.plugins)}
        # The command gives up root by itself.
        launcher = [MQLENS_ENV] if self.words[0] == "tshark" else []
        done = subprocess.run([*launcher, *meter, *self.words], env=environment, text=True, check=False,
                              stdout=subprocess.PIPE if keeps_output else subprocess.DEVNULL,
                              stderr=subprocess.PIPE)
        if done.returncode:
            sys.exit(f"{' '.join(map(str, self.words))} failed: {done.stderr}")
        return done

    def output(self) -> str:
        return self.execute(keeps_output=True).stdout

    def _cachegrind(self, *options: str) -> list[int]:
        """Counts for the instruction cache, less those that tshark takes to start and to read one packet."""
        def count(run: Run) -> list[int]:
            said = run.execute("valgrind", "--tool=cachegrind", *options,
                               f"--cachegrind-out-file={os.devnull}").stderr
            return [int(number.replace(",", "")) for number in re.findall(INSTRUCTION_COUNTS, said)]
        return [whole - start for whole, start in zip(count(self), count(self.adding("-c", "1")))]

    def instructions(self) -> int:
        return self._cachegrind("--cache-sim=no")[0]

    def instructions_and_misses(self) -> list[int]:
        return self._cachegrind("--cache-sim=yes", "--I1=32768,8,64")

    def usage(self) -> Usage:
        said = self.execute("taskset", "--cpu-list", str(TIMED_CORE),
                            "/usr/bin/time", "--format=%U %S %M").stderr
        user, system, kibibytes = map(float, said.split()[-3:])
        return Usage(user + system, kibibytes * 1024 / 1e6)


def side_by_side(runs: Sequence[Run]) -> list[Usage]:
    """The mean of each. They share one core at the same time, so that most slow spells hit all."""
    with ThreadPoolExecutor(len(runs)) as pool:
        rounds = [list(pool.map(Run.usage, runs)) for _ in range(TIMED_ROUNDS)]
    return [Usage(mean(one.seconds for one in usages), mean(one.megabytes for one in usages))
            for usages in zip(*rounds)]


@dataclass(frozen=True)
class Contenders:
    """The ways to read one capture."""

    home: Path
    build: Path
    capture: Path

    @property
    def stock(self) -> Run:
        return Run(self.home, self.home, ("tshark", "-n", "-r", self.capture))

    @property
    def floor(self) -> Run:
        return self.stock.adding("-d", "tcp.port==5672-5673,data")

    @property
    def plugin(self) -> Run:
        return replace(self.stock, plugins=self.build / "plugins")

    @property
    def command(self) -> Run:
        return replace(self.plugin, words=(self.build / "bin/mqlens", "report", self.capture))

    def proven(self, messages: int, *findings: str) -> "Contenders":
        """Ends the benchmark unless the plugin counts these messages, and raises just these findings."""
        report = json.loads(self.plugin.adding("-q", "-z", "mqlens,json").output())
        counted = sum(link["messages"] for one in report["connections"] for link in one["links"])
        raised = {finding["name"] for finding in report["findings"]}
        if counted != messages or raised != set(findings):
            sys.exit(f"{self.capture.name}: {counted} of {messages} messages, findings {sorted(raised)}")
        return self
