"""`mqlens record` keeps the connections of its own program."""

import re
import shutil
import socket
import subprocess

import pytest

from live import LOOPBACK, ip
from recorded import AS_NOBODY, client, embedded_keys, python, record

PORT = 5672
# It sends a word. With one argument, it stays connected until its input ends. With more, it executes them.
IN_C = """
#include <arpa/inet.h>
#include <unistd.h>
int main(int count, char** words) {
    struct sockaddr_in address = {AF_INET, htons(5672), {htonl(INADDR_LOOPBACK)}};
    int peer = socket(AF_INET, SOCK_STREAM, 0);
    char byte;
    if (connect(peer, (struct sockaddr*)&address, sizeof address)) return 1;
    if (write(peer, "own-word", 8) != 8) return 1;
    if (count > 2) return close(peer) || execvp(words[1], words + 1);
    return count > 1 && (write(1, "sent\\n", 5) != 5 || read(0, &byte, 1) != 0);
}
"""
# It starts a program 20 times, with the call that its first argument names.
STARTER = """
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#define IS(name) (strcmp(words[1], name) == 0)
int main(int count, char** words) {
    char* path = words[2];
    for (int run = 0, status; run < 20; ++run) {
        if (fork() == 0) {
            if (IS("execl")) execl(path, "send", NULL);
            if (IS("execlp")) execlp(path, "send", NULL);
            if (IS("execle")) execle(path, "send", NULL, environ);
            if (IS("fexecve")) fexecve(open(path, O_RDONLY), words + 2, environ);
            if (IS("execveat")) execveat(AT_FDCWD, path, words + 2, environ, 0);
            clearenv();
            _exit(IS("system") ? system(path) != 0 : IS("popen") ? pclose(popen(path, "r")) != 0 : 1);
        }
        if (wait(&status) < 0 || status != 0) return 1;
    }
}
"""
# It makes so many connections through io_uring. Without the C library's socket(), its ring lives for a while.
THROUGH_IO_URING = """
#include <arpa/inet.h>
#include <linux/io_uring.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
int main(int count, char** words) {
    struct sockaddr_in address = {AF_INET, htons(5672), {htonl(INADDR_LOOPBACK)}};
    struct io_uring_params setup = {0};
    int ring = syscall(SYS_io_uring_setup, 1, &setup), is_raw = count > 2, access = PROT_READ | PROT_WRITE;
    if (ring < 0) return 77;
    char* queues = mmap(0, 4096, access, MAP_SHARED, ring, IORING_OFF_SQ_RING);
    struct io_uring_sqe* entry = mmap(0, sizeof *entry, access, MAP_SHARED, ring, IORING_OFF_SQES);
    for (int left = atoi(words[1]); left > 0; --left) {
        int peer = is_raw ? syscall(SYS_socket, AF_INET, SOCK_STREAM, 0) : socket(AF_INET, SOCK_STREAM, 0);
        *entry = (struct io_uring_sqe){
            .opcode = IORING_OP_CONNECT, .fd = peer, .addr = (long)&address, .off = sizeof address};
        ++*(unsigned*)(queues + setup.sq_off.tail);
        syscall(SYS_io_uring_enter, ring, 1, 1, IORING_ENTER_GETEVENTS, 0, 0);
        ++*(unsigned*)(queues + setup.cq_off.head);
        if (write(peer, "own-word", 8) != 8 || close(peer)) return 1;
    }
    return is_raw && sleep(1);
}
"""
IN_NODE = 'const peer = net.connect(5672, "127.0.0.1").end("own-word", () => peer.destroy())'
IN_JAVA = """
class Send { public static void main(String[] words) throws Exception {
    try (var peer = new java.net.Socket("127.0.0.1", 5672)) {
        peer.getOutputStream().write("own-word".getBytes());
    }
} }
"""


@pytest.fixture
def server(network):
    """It is another program's, and accepts nothing. The kernel takes the connections and their bytes."""
    with socket.create_server(("::", PORT), family=socket.AF_INET6, dualstack_ipv6=True, backlog=500) as one:
        yield one


def compiled(source, path, *options):
    subprocess.run(["cc", *options, "-x", "c", "-o", path, "-"], input=source.encode(), check=True)
    return path


@pytest.fixture(scope="module")
def static(tmp_path_factory):
    return compiled(IN_C, tmp_path_factory.mktemp("static") / "send", "-static")


def sending_to(host):
    return python(f"socket.create_connection(({host!r}, {PORT})).sendall(b'own-word')")


def send_foreign_word():
    with socket.create_connection((LOOPBACK, PORT)) as peer:
        peer.sendall(b"foreign-word")


def refused_attempt():
    """It has no socket when its packets come, so /proc cannot tell whose it is."""
    with socket.socket() as peer:
        assert peer.connect_ex((LOOPBACK, PORT + 1)) != 0


def then_waiting(program):
    return ["sh", "-c", '"$@" && echo done && cat', "sh", *program]


DAEMON = f"""
ended, running = os.pipe()
if os.fork():
    os.close(running)
    sys.exit(len(os.read(ended, 1)))
os.setsid()
if os.fork() == 0:
    socket.create_connection(("{LOOPBACK}", {PORT})).sendall(b"own-word")
"""
SENDERS = {
    "IPv4": sending_to(LOOPBACK),
    "IPv6": sending_to("::1"),
    "mapped": sending_to(f"::ffff:{LOOPBACK}"),
    "unspecified": sending_to("0.0.0.0"),
    "daemon": python(DAEMON),
    "other user": [*AS_NOBODY, *sending_to(LOOPBACK)],
    "node": ["node", "-e", IN_NODE],
    "java": ["java", "-Xshare:auto", "-XX:TieredStopAtLevel=1", "Send.java"],
}


@pytest.mark.parametrize("sender", SENDERS)
def test_a_short_connection_is_kept_and_another_programs_is_not(mqlens, server, sender):
    if sender == "java" and not shutil.which("javac"):
        pytest.skip("no JDK")
    (mqlens.folder / "Send.java").write_text(IN_JAVA)
    done = record(mqlens, then_waiting(SENDERS[sender]), meanwhile=send_foreign_word)
    assert done.returncode == 0 and b"own-word" in done.stored and b"foreign-word" not in done.stored
    assert done.said.count("left out 1 connection") == 1
    # Java probes the system with sockets that it never connects. Until /proc has shown that those are closed,
    # any connection could be of one of them.
    assert sender == "java" or "left out 1 connection of other programs; -i any keeps all" in done.said


@pytest.mark.parametrize("choice", [["-i", "any"], ["-f", f"tcp port {PORT}"]], ids=lambda one: one[0])
def test_the_user_may_choose_all_traffic(mqlens, server, choice):
    done = record(mqlens, then_waiting(["true"]), *choice, meanwhile=send_foreign_word)
    assert b"foreign-word" in done.stored and "left out" not in done.said


def test_if_nothing_was_kept_the_way_for_containers_is_named(mqlens, server):
    done = record(mqlens, then_waiting(["true"]), meanwhile=send_foreign_word)
    assert b"foreign-word" not in done.stored and re.search("container.*add -i any", done.said)


def test_another_programs_refusal_and_keys_do_not_reach_the_build(mqlens, tls_port):
    def fail():
        program = ["env", f"LD_PRELOAD={mqlens.program.parents[1]}/lib/mqlens/key-logger.so"]
        mqlens.execute(*program, "SSLKEYLOGFILE=foreign.keys", *client(tls_port, "missing"))

    keys = mqlens.folder / "foreign.keys"
    keys.touch()
    options = ["--port", str(tls_port), "--keylog", keys, "--min-messages", "2"]
    done = record(mqlens, then_waiting(client(tls_port)), *options, meanwhile=fail)
    assert done.returncode == 0 and "left out 1 connection" in done.said
    embedded, foreign = embedded_keys(mqlens.folder / "run.pcapng"), set(keys.read_text().splitlines())
    assert embedded and foreign and not embedded & foreign


def test_endpoints_that_another_program_uses_next_are_not_kept(mqlens, server):
    # A reset frees the endpoints at once.
    send = f"""
peer = socket.create_connection(("{LOOPBACK}", {PORT}), source_address=("{LOOPBACK}", 4000))
peer.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, bytes([1]) + bytes(7))
peer.sendall(sys.argv[1].encode())
"""
    program = then_waiting([*python(send), "own-word"])
    done = record(mqlens, program, meanwhile=lambda: mqlens.execute(*python(send), "foreign-word"))
    assert b"own-word" in done.stored and b"foreign-word" not in done.stored and "left out 1" in done.said


@pytest.mark.parametrize(
    "serve", ["listener.accept()[0].recv(99)", "sys.stdin.read()"], ids=["accepted", "waiting"]
)
def test_a_connection_to_the_program_is_kept(mqlens, network, serve):
    def send():
        send_foreign_word()
        if "stdin" in serve:
            wait_until_stored(mqlens, "foreign-word")

    program = python(f"listener = socket.create_server(('', {PORT})); print(flush=True); {serve}")
    done = record(mqlens, program, meanwhile=send)
    assert b"foreign-word" in done.stored and "left out" not in done.said


def wait_until_stored(mqlens, word):
    wait = f"until grep -q {word} mqlens-unfinished-*; do sleep 0.05; done"
    assert mqlens.execute("sh", "-c", wait).returncode == 0


def test_attempts_that_are_refused_or_never_answered_are_kept(mqlens, network, stock):
    ip("link add near type veth peer name far")
    for command in "address add 192.0.2.1/24 dev near", "link set near up", "link set far up":
        ip(command)
    ip("neighbour add 192.0.2.2 lladdr 02:00:00:00:00:02 dev near")
    attempts = f"""
socket.socket().connect_ex(("{LOOPBACK}", {PORT}))
socket.socket(socket.AF_INET6).connect_ex(("::1", {PORT}))
impatient = socket.socket()
impatient.setblocking(False)
impatient.connect_ex(("192.0.2.2", {PORT}))
impatient.close()
import signal
signal.alarm(1)
socket.socket().connect(("192.0.2.2", {PORT}))
"""
    assert "left out" not in record(mqlens, python(attempts)).said
    packets = stock.fields(mqlens.folder / "run.pcapng", ["tcp.stream"]).values()
    assert {one["tcp.stream"][0] for one in packets} == {"0", "1", "2", "3"}


def test_a_static_programs_open_connection_is_kept(mqlens, server, static):
    def send():
        with socket.create_connection((LOOPBACK, PORT)) as peer:
            peer.sendall(b"foreign-word")
            wait_until_stored(mqlens, "own-word")

    done = record(mqlens, [static, "stay"], meanwhile=send)
    assert b"own-word" in done.stored and b"foreign-word" not in done.stored
    assert "1 connection of other programs" in done.said and "could not be told" not in done.said


@pytest.mark.parametrize("gate, status", [("--fail-on=error", 2), ("--allow-gaps", 0)])
def test_a_connection_of_unknown_owner_does_not_pass(mqlens, tls_port, static, gate, status):
    # A static program could have made the attempt.
    program = ["sh", "-c", '"$@" && "$0" stay', static, *client(tls_port)]
    with socket.create_server((LOOPBACK, PORT)):
        def meanwhile():
            refused_attempt()
            wait_until_stored(mqlens, "own-word")

        done = record(mqlens, program, "--port", str(tls_port), gate, meanwhile=meanwhile)
    assert done.returncode == status and "left out 1 connection whose owner could not be told" in done.said


def kept_or_unknown(done):
    assert done.returncode == 0
    unknown = re.search(r"left out (\d+) connections? whose owner", done.said)
    return done.stored.count(b"own-word") + int(unknown[1] if unknown else 0)


@pytest.mark.parametrize("then", ["", "sleep 0"], ids=["ends", "executes another"])
def test_no_short_connection_of_a_static_program_is_taken_for_anothers(mqlens, server, static, then):
    done = record(mqlens, ["sh", "-c", f'for run in $(seq 20); do "$0" {then}; done', static])
    assert kept_or_unknown(done) == 20


@pytest.mark.parametrize("call", ["execl", "execlp", "execle", "fexecve", "execveat", "system", "popen"])
def test_nor_is_one_whichever_call_starts_the_program(mqlens, server, static, call):
    starter = compiled(STARTER, mqlens.folder / "starter")
    assert kept_or_unknown(record(mqlens, [starter, call, static])) == 20


@pytest.mark.parametrize("script", ['for run in $(seq 20); do "$0" 1; done', '"$0" 20 raw'],
                         ids=["short process", "unseen socket"])
def test_nor_is_one_that_is_made_through_io_uring(mqlens, server, script):
    program = compiled(THROUGH_IO_URING, mqlens.folder / "ring")
    if mqlens.execute(program, "0").returncode == 77:
        pytest.skip("io_uring is switched off")
    assert kept_or_unknown(record(mqlens, ["sh", "-c", script, program])) == 20


NODE_WITH_RING = """
const isRing = (file) => fs.existsSync(file) && fs.readlinkSync(file).includes("io_uring");
fs.readFile("/dev/null", () => {
    console.log(fs.readdirSync("/proc/self/fd").some((file) => isRing("/proc/self/fd/" + file)));
    process.stdin.resume();
});
"""


def test_the_io_uring_of_node_casts_no_doubt(mqlens, server):
    mqlens.environment["UV_USE_IO_URING"] = "1"
    program = ["node", "-e", NODE_WITH_RING]
    if mqlens.execute(*program).stdout != "true\n":
        pytest.skip("this Node.js makes no io_uring")
    done = record(mqlens, program, meanwhile=refused_attempt)
    assert "left out 1 connection of other programs" in done.said


def test_a_shell_that_reports_casts_no_doubt(mqlens, server):
    program = python("os.system('true'); print(flush=True); sys.stdin.read()")
    done = record(mqlens, program, meanwhile=refused_attempt)
    assert "left out 1 connection of other programs" in done.said


def test_it_names_a_port_of_the_program_that_it_does_not_capture(mqlens, server):
    elsewhere = f"for port in 7000, {PORT}: socket.socket().connect_ex(('{LOOPBACK}', port))"
    assert "connections to port 7000; if a broker is there" in record(mqlens, python(elsewhere)).said


def test_a_connection_of_the_program_to_itself_is_not_named(mqlens, network):
    said = record(mqlens, python(f"own = socket.create_server(('{LOOPBACK}', 0)); "
                                 "client = socket.create_connection(own.getsockname()); own.accept()")).said
    assert "no connection of the program was kept" in said and "did not capture" not in said
