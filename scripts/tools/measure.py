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

    def instructions(self) -> int:
        """Of tshark, less those that it takes to start and to read one packet."""
        def count(run: Run) -> int:
            said = run.execute("valgrind", "--tool=cachegrind", "--cache-sim=no",
                               f"--cachegrind-out-file={os.devnull}").stderr
            return int(re.findall(r"refs: +([\d,]+)", said)[0].replace(",", ""))
        return count(self) - count(self.adding("-c", "1"))

    def usage(self) -> Usage:
        said = self.execute("taskset", "--cpu-list", str(TIMED_CORE),
                            "/usr/bin/time", "--format=%U %S %M").stderr
        user, system, kibibytes = map(float, said.split()[-3:])
        return Usage(user + system, kibibytes * 1024 / 1e6)


def side_by_side(runs: Sequence[Run]) -> list[Usage]:
    """The mean of each. They share one core at the same time, so that a slow spell hits them alike."""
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
