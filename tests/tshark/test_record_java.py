"""`mqlens record` around real JVMs and RabbitMQ's Java client, against a mock broker."""

import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from runner import HANG_SECONDS
from runtimes import CLIENTS, further_runtimes, move_command, record

JAVAC = shutil.which("javac")
JARS = [Path("/usr/share/java", name) for name in ("amqp-client.jar", "slf4j-api.jar", "slf4j-nop.jar")]
ANSWERED = "answered over TLSv1.3"

pytestmark = pytest.mark.skipif(not JAVAC, reason="no JDK")


class Jdk:
    def __init__(self, launcher, classes):
        self.java, self.classes = launcher.resolve(), classes
        said = subprocess.run([self.java, "-version"], capture_output=True, text=True, check=True).stderr
        self.version = int(re.search(r'version "(?:1\.)?(\d+)', said)[1])

    def tool(self, name, *arguments):
        subprocess.run([self.java.with_name(name), *arguments], check=True, timeout=HANG_SECONDS)

    def only_in(self, first, last=None):
        if not first <= self.version <= (last or self.version):
            pytest.skip(f"not in Java {self.version}")

    def handshake(self, broker, *options, steps=(), java=None):
        return [str(java or self.java), *options, "-cp", str(self.classes), "Handshake", broker.port,
                str(broker.certificate), *steps]


@pytest.fixture(scope="session")
def classes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    sources = [CLIENTS / "Handshake.java"] + ([CLIENTS / "Publisher.java"] if JARS[0].exists() else [])
    subprocess.run([JAVAC, "--release", "8", "-cp", JARS[0], "-d", folder / "classes", *sources], check=True)
    # A class archive takes only jars.
    return Path(shutil.make_archive(folder / "clients", "zip", folder / "classes"))


@pytest.fixture(scope="session", params=[None, *further_runtimes("openjdk-*")],
                ids=lambda folder: folder.name if folder else "system")
def jdk(request, classes):
    folder = request.param / "bin" if request.param else Path(JAVAC).resolve().parent
    return Jdk(folder / "java", classes)


@pytest.fixture
def broker(broker_with_tls):
    return broker_with_tls


def assert_decrypted(done, broker):
    assert ANSWERED in done.stderr
    assert done.encrypted == [False] and done.keys == broker.keys()


def assert_unharmed_and_told(done, reason):
    assert ANSWERED in done.stderr and done.encrypted == [True]
    (told,) = re.findall("a Java process may have logged no keys: (.*)", done.stderr)
    assert reason in told


@pytest.mark.skipif(not JARS[0].exists(), reason="no Java client of RabbitMQ")
def test_rabbitmqs_client_is_read_over_both_versions_of_tls(mqlens, broker, jdk):
    class_path = ":".join(map(str, [jdk.classes, *JARS]))
    done = record(mqlens, broker, jdk.java, "-cp", class_path, "Publisher", broker.port, "TLSv1.2", "TLSv1.3")
    assert done.encrypted == [False, False] and done.keys == broker.keys()
    assert {"CLIENT_RANDOM", "CLIENT_TRAFFIC_SECRET_0"} < {line.split()[0] for line in done.keys}
    assert mqlens.report("run.pcapng").messages == 2
    assert all(line.startswith(("mqlens: ", "Picked up ")) for line in done.stderr.splitlines())
    assert list((mqlens.folder / "tmp").iterdir()) == []


def test_the_users_options_stay_and_keys_reach_no_other_file(mqlens, broker, jdk):
    (mqlens.folder / "mine.keys").touch()
    mqlens.environment |= {"JAVA_TOOL_OPTIONS": "-Dmine='two words'", "SSLKEYLOGFILE": "mine.keys"}
    done = record(mqlens, broker, *jdk.handshake(broker, steps=["print mine"]))
    assert_decrypted(done, broker)
    assert "two words" in done.stderr.splitlines() and (mqlens.folder / "mine.keys").read_text() == ""


def test_settings_that_the_program_makes_itself_still_count(mqlens, broker, jdk):
    (mqlens.folder / "security").write_text("jdk.tls.disabledAlgorithms=TLSv1.3\n")
    steps = ["set java.security.properties security", "set sun.security.ssl.allowUnsafeRenegotiation true",
             "print-field sun.security.ssl.HandshakeContext allowUnsafeRenegotiation"]
    options = ["--add-opens=java.base/sun.security.ssl=ALL-UNNAMED"] if jdk.version > 8 else []
    program = jdk.handshake(broker, *options, steps=steps)
    alone = mqlens.execute(*program).stdout
    assert alone.startswith("true\nanswered")
    done = record(mqlens, broker, *program)
    assert alone in done.stderr and done.encrypted == [False]


def test_the_program_gains_no_access_to_the_jdk(mqlens, broker, jdk):
    jdk.only_in(16)
    steps = ["print-field sun.security.ssl.HandshakeContext allowUnsafeRenegotiation"]
    assert "no access" in record(mqlens, broker, *jdk.handshake(broker, steps=steps)).stderr


def test_a_script_still_finds_the_version_in_the_first_line(mqlens, broker, jdk):
    done = record(mqlens, broker, "sh", "-c", '"$0" -version 2>&1 | head -n 1 >first', jdk.java)
    assert (mqlens.folder / "first").read_text().startswith("openjdk version"), done.stderr


def test_a_child_that_cannot_load_an_agent_runs_on(mqlens, broker, jdk):
    jdk.only_in(9)
    if not (jdk.java.parents[1] / "jmods").exists():
        pytest.skip("this JDK has no modules for jlink")
    small = mqlens.folder / "small [runtime]"
    modules = "java.base,jdk.crypto.ec" if jdk.version < 22 else "java.base"
    jdk.tool("jlink", "--add-modules", modules, "--output", small)
    child = jdk.handshake(broker, java=small / "bin/java")
    done = record(mqlens, broker, *jdk.handshake(broker, steps=["run " + "\n".join(child)]))
    assert done.stderr.count(ANSWERED) == 2 and done.encrypted == [True, False]
    assert "with the module java.instrument" in done.stderr


@pytest.mark.parametrize("option, reason", [
    ("-Djava.system.class.loader=Handshake$Loader", "java.system.class.loader"),
    ("@options", "java.system.class.loader"),
    ("-XX:ArchiveClassesAtExit=classes.jsa", "class archive"),
], ids=["class loader", "in a file", "class archive"])
def test_an_option_that_forbids_an_agent(mqlens, broker, jdk, option, reason):
    jdk.only_in(13)
    (mqlens.folder / "options").write_text("-Djava.system.class.loader=Handshake$Loader\n")
    assert_unharmed_and_told(record(mqlens, broker, *jdk.handshake(broker, option)), reason)


def test_java_8_keeps_options_that_leave_no_room(mqlens, broker, jdk):
    jdk.only_in(8, 8)
    mqlens.environment["JAVA_TOOL_OPTIONS"] = "-Dmine=" + "x" * 1000
    done = record(mqlens, broker, *jdk.handshake(broker, steps=["print mine"]))
    assert_unharmed_and_told(done, "no room")
    assert "x" * 1000 in done.stderr.splitlines()


def test_a_security_manager_that_forbids_the_agent(mqlens, broker, jdk):
    jdk.only_in(8, 23)
    (mqlens.folder / "policy").write_text(
        f'grant codeBase "file:{jdk.classes}" {{ permission java.security.AllPermission; }};')
    program = jdk.handshake(broker, "-Djava.security.manager", "-Djava.security.policy=policy")
    assert_unharmed_and_told(record(mqlens, broker, *program), "security manager")


def test_a_security_manager_that_the_program_installs(mqlens, broker, jdk):
    jdk.only_in(8, 23)
    options = ["-Djava.security.manager=allow"] if jdk.version >= 12 else []
    program = jdk.handshake(broker, *options, steps=["forbid-the-key-log"])
    assert_decrypted(record(mqlens, broker, *program), broker)


@pytest.mark.parametrize("name", [b"clientHelloRandom", b"createKeyDerivation"], ids=bytes.decode)
def test_a_jdk_with_other_internals(mqlens, broker, jdk, name):
    jdk.only_in(9)
    jdk.tool("jimage", "extract", "--include", "regex:/java.base/sun/security/ssl/.*", "--dir", mqlens.folder,
             jdk.java.parents[1] / "lib/modules")
    for path in (mqlens.folder / "java.base").rglob("*.class"):
        path.write_bytes(path.read_bytes().replace(name, name.upper()))
    program = jdk.handshake(broker, "--patch-module=java.base=java.base")
    assert_unharmed_and_told(record(mqlens, broker, *program), "does not know this runtime's TLS classes")


def test_a_build_without_a_jdk_says_so(mqlens, broker, jdk):
    (move_command(mqlens, "install") / "key-logger.jar").unlink()
    assert_unharmed_and_told(record(mqlens, broker, *jdk.handshake(broker)), "built without a JDK")


def test_a_jvm_that_starts_after_the_recording_finds_the_agent(mqlens, broker, jdk):
    move_command(mqlens, "josé's tools=new")
    program = shlex.join(jdk.handshake(broker))
    script = f'exec 3<&0; {program}; (cat <&3 && {program} && echo "$SSLKEYLOGFILE") &'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    command = ["record", "--json", "--port", broker.port, "-o", "run.pcapng", "--", "sh", "-c", script]
    with mqlens.start(*command, text=True, **pipes) as process:
        assert process.wait(HANG_SECONDS) == 0
        said = process.communicate(timeout=HANG_SECONDS)[1]
    key_log = Path(said.splitlines()[-1])
    assert key_log.resolve() == Path("/dev/null")
    shutil.rmtree(key_log.parent)
    assert said.count(ANSWERED) == said.count("Picked up JAVA_TOOL_OPTIONS") == 2
    assert [one["encrypted"] for one in mqlens.report("run.pcapng")["connections"]] == [False]


def test_by_hand_the_agent_fills_a_key_log_but_makes_none(mqlens, broker, jdk):
    mqlens.environment["SSLKEYLOGFILE"] = "mine.keys"
    program = jdk.handshake(broker, f"-javaagent:{mqlens.program.parents[1]}/lib/mqlens/key-logger.jar")
    assert ANSWERED in mqlens.execute(*program).stdout and not (mqlens.folder / "mine.keys").exists()
    earlier = broker.keys()
    (mqlens.folder / "mine.keys").touch()
    assert ANSWERED in mqlens.execute(*program).stdout
    assert set((mqlens.folder / "mine.keys").read_text().splitlines()) == broker.keys() - earlier != set()
