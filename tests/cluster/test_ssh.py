"""Against a real sshd on loopback."""

import getpass
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import lda_cluster
from lda_cluster.cluster.launchers.ssh_paramiko import trusted_keys
from scripts.rig import loopback_sshd, wait_until
from tests.cluster.jobs import ENDLESS, LONG, SETTINGS, stand_in

CLIENTS = ["paramiko", "system"]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    (tmp_path / ".ssh").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("SSH_AUTH_SOCK", raising=False)


@pytest.mark.parametrize("client", CLIENTS)
def test_the_same_bits_with_a_host_skipped_and_a_name_full_of_shell(
    sshd, ldacluster, corpus, expected, tmp_path, client
):
    out = tmp_path / "a run; $(touch ran) 'é\" `touch ran` *"
    hosts = ["--hosts", "127.0.0.[2-5]", "--nodes", 5, "--ssh-client", client]
    errors = ldacluster("train", corpus.folder, "--out", out, *SETTINGS, *hosts, *sshd.options).stderr
    assert "4 workers at work" in errors
    assert "127.0.0.5: " in errors
    assert (out / "model.bin").read_bytes() == expected()
    assert not list(sshd.folder.glob("ran")) + list(tmp_path.glob("ran"))


def test_from_python_with_plain_strings(sshd, corpus, expected, tmp_path):
    where = {"hosts": ["127.0.0.2", "127.0.0.3"], **sshd.settings}
    model = lda_cluster.train(corpus.folder, tmp_path / "run", topics=5, iterations=4, **where)
    assert model.run.model_path.read_bytes() == expected()


def test_bare_commands_from_a_config(sshd, ldacluster, tmp_path):
    (tmp_path / "text.txt").write_text("insulin glucose diabetes\nretina cornea lens\n" * 30)
    (tmp_path / "ldacluster.yaml").write_text(
        f"inputs: [text.txt]\ncorpus: corpus\ntrain:\n  topics: 2\n  hosts: [127.0.0.2, 127.0.0.3]\n"
        f"  ssh_port: {sshd.port}\n  ssh_key: {sshd.folder}/key\n  known_hosts: {sshd.folder}/known_hosts\n"
    )
    findings = json.loads(ldacluster("doctor", "--json").stdout)["hosts"]
    assert [(found["host"], found["shared_folder"]) for found in findings] == [("127.0.0.2", True), ("127.0.0.3", True)]
    ldacluster("split")
    assert "3 workers at work, by the ssh launcher" in ldacluster("train", "--nodes", 3).stderr
    assert "insulin" in ldacluster("topics", "run").stdout


def test_the_users_ssh_config(sshd, ldacluster, tmp_path):
    (tmp_path / ".ssh/known_hosts").write_text((sshd.folder / "known_hosts").read_text())
    (tmp_path / ".ssh/config").write_text(
        f"Host far\n ProxyJump near\nHost *\n HostName 127.0.0.3\n Port {sshd.port}\n"
        f" User {getpass.getuser()}\n IdentityFile ~/absent\n IdentityFile {sshd.folder}/key\n"
    )
    near, far = json.loads(ldacluster("doctor", "--hosts", "near,far", "--json", status=1).stdout)["hosts"]
    assert near["problem"] is None
    assert "--ssh-client system" in far["problem"]


def test_included_files_comments_key_aliases_and_stale_keys(sshd, ldacluster, tmp_path):
    stale, key = ((sshd.folder / name).read_text() for name in ("key.pub", "host_key.pub"))
    (tmp_path / ".ssh/known_hosts").write_text(f"lab {stale}lab {key}")
    (tmp_path / ".ssh/lab.conf").write_text("Host near\n HostName 127.0.0.3\n HostKeyAlias lab\nHost other\n Port 1\n")
    (tmp_path / ".ssh/config").write_text(f"Include *.conf\nPort {sshd.port} # ours\nIdentityFile {sshd.folder}/key\n")
    assert "yes, in" in ldacluster("doctor", "--hosts", "near").stdout


def test_the_agent(sshd, ldacluster, tmp_path_factory):
    socket = tmp_path_factory.mktemp("a") / "s"
    command = ["doctor", "--hosts", "127.0.0.2", "--ssh-port", sshd.port, "--known-hosts", sshd.folder / "known_hosts"]
    assert "accepts none of your keys" in ldacluster(*command, status=1).stdout
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_until(socket.exists, "the agent")
            environment = os.environ | {"SSH_AUTH_SOCK": str(socket)}
            subprocess.run(["ssh-add", "-q", sshd.folder / "key"], env=environment, check=True)
            assert "yes, in" in ldacluster(*command, env=environment).stdout
        finally:
            agent.terminate()


def test_an_unknown_host_key_is_refused_with_a_remedy_that_works(sshd, ldacluster, corpus, tmp_path):
    command = ["train", corpus.folder, *SETTINGS, "--hosts", "127.0.0.2", *sshd.options[:4]]
    errors = ldacluster(*command, status=1).stderr
    assert "127.0.0.2: Its host key is unknown" in errors
    assert not (tmp_path / "run").exists()
    subprocess.run(errors.partition("run: ")[2], shell=True, check=True, capture_output=True)
    ldacluster(*command)


@pytest.mark.parametrize("client", CLIENTS)
def test_a_changed_host_key_is_refused(sshd, ldacluster, tmp_path, client):
    (tmp_path / "known").write_text(f"[127.0.0.2]:{sshd.port} {(sshd.folder / 'key.pub').read_text()}")
    options = [*sshd.options[:4], "--known-hosts", "known", "--ssh-client", client]
    assert "Its host key is" in ldacluster("doctor", "--hosts", "127.0.0.2", *options, status=1).stdout


def test_known_hosts_as_openssh_writes_them(sshd, tmp_path):
    key, other = ((sshd.folder / name).read_text() for name in ("host_key.pub", "key.pub"))
    path = tmp_path / "known"
    path.write_text(f"hashed {key}")
    subprocess.run(["ssh-keygen", "-q", "-H", "-f", path], check=True, capture_output=True)
    lines = f"# note\n\nbroken ssh-ed25519 AAA\n@cert-authority * {other}n*,!n2 {key}old {other}@revoked * {other}"
    path.write_text(path.read_text() + lines)
    found = {name: len(trusted_keys(name, [path])) for name in ("hashed", "n1", "n2", "old", "broken")}
    assert found == {"hashed": 1, "n1": 1, "n2": 0, "old": 0, "broken": 0}


def test_a_host_without_the_python_is_named(sshd, ldacluster):
    command = ["doctor", "--hosts", "127.0.0.2", *sshd.options, "--remote-python", "/absent/python", "--json"]
    (finding,) = json.loads(ldacluster(*command, status=1).stdout)["hosts"]
    assert finding["login"]
    assert "/absent/python" in finding["problem"]


@pytest.mark.parametrize("client", CLIENTS)
def test_workers_end_with_a_killed_master(sshd, start, client):
    options = ["--hosts", "127.0.0.[2-3]", *sshd.options, "--ssh-client", client, "--worker-timeout", 1000]
    job = start(*ENDLESS, *options).await_order(2)
    job.process.kill()
    job.finish(-9)
    assert len(job.workers) == 2


def test_match_conditions_that_paramiko_does_not_know_are_not_taken_as_true(sshd, ldacluster, tmp_path):
    """OpenSSH before 9.4 refuses `tagged` by name. Later ones know that it does not hold."""
    (tmp_path / ".ssh/config").write_text(f"Match tagged gpu\n Port 1\nMatch all\n Port {sshd.port}\n")
    knows = subprocess.run(["ssh", "-G", "-F", tmp_path / ".ssh/config", "x"], capture_output=True).returncode == 0
    said = ldacluster("doctor", "--hosts", "127.0.0.2", *sshd.options[2:], status=int(not knows)).stdout
    assert "port 1:" not in said
    assert ("yes, in" if knows else "tagged") in said


@pytest.mark.parametrize("client", CLIENTS)
def test_a_remote_command_in_the_users_config_is_set_aside(sshd, ldacluster, tmp_path, monkeypatch, client):
    (tmp_path / ".ssh/config").write_text("RemoteCommand tmux attach\nRequestTTY force\n")
    # The system's ssh would look for it in the home folder of the password file.
    stand_in(tmp_path, "ssh", f'exec {shutil.which("ssh")} -F "$HOME/.ssh/config" "$@"')
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    assert "yes, in" in ldacluster("doctor", "--hosts", "127.0.0.2", *sshd.options, "--ssh-client", client).stdout


@pytest.mark.parametrize("client", CLIENTS)
def test_a_second_factor_is_refused_without_a_prompt(sshd, ldacluster, tmp_path, client):
    second = "LogLevel VERBOSE\nUsePAM yes\nKbdInteractiveAuthentication yes\n"
    second += "AuthenticationMethods publickey,keyboard-interactive\n"
    (tmp_path / "sshd").mkdir()
    typed, held_open = os.pipe()
    with loopback_sshd(tmp_path / "sshd", second) as strict:
        options = ["--hosts", "127.0.0.2", *strict.options, "--ssh-client", client]
        result = ldacluster("doctor", *options, status=1, stdin=typed, timeout=60)
    os.close(typed), os.close(held_open)
    assert "Partial publickey" in (strict.folder / "log").read_text()
    assert "second factor" in result.stdout
    assert "assword" not in result.stdout + result.stderr


def test_an_idle_channel_outlives_sshds_channel_timeout(sshd, start, tmp_path):
    (tmp_path / "sshd").mkdir()
    with loopback_sshd(tmp_path / "sshd", "ChannelTimeout session:*=2s\n") as strict:
        job = start(*LONG, "--hosts", "127.0.0.2", *strict.options, to_freeze=True).await_order(2)
        job.process.send_signal(signal.SIGSTOP)
        time.sleep(4)
        job.process.send_signal(signal.SIGCONT)
        assert "Restarting" not in job.finish()


def test_what_a_module_sets_for_this_python_is_carried_to_the_hosts(sshd, ldacluster, tmp_path):
    note = f"import os, sys; 'worker' in sys.orig_argv and open({str(tmp_path / 'seen')!r}, 'w').write(%s)"
    (tmp_path / "sitecustomize.py").write_text(note % "os.environ['LD_LIBRARY_PATH']")
    loaded = os.environ | {"PYTHONPATH": ".", "LD_LIBRARY_PATH": "/module's lib"}
    ldacluster("doctor", "--hosts", "127.0.0.2", *sshd.options, env=loaded)
    assert (tmp_path / "seen").read_text() == "/module's lib"


@pytest.mark.parametrize("client", CLIENTS)
def test_worker_setup_has_the_functions_of_a_login_shell(sshd, ldacluster, tmp_path, client):
    stand_in(
        tmp_path, "site-python", f'PYTHONPATH="{Path(lda_cluster.__file__).parents[1]}" exec {sys.executable} "$@"'
    )
    load = f'echo Welcome; module() {{ read -r _; [ "$2" = python ] && export PATH={tmp_path}/bin:$PATH; }}'
    (sshd.folder / ".bash_profile").write_text(load)
    command = [
        "doctor",
        "--hosts",
        "127.0.0.2",
        *sshd.options,
        "--ssh-client",
        client,
        "--remote-python",
        "site-python",
    ]
    assert "give --worker-setup" in ldacluster(*command, status=1).stdout
    assert "yes, in" in ldacluster(*command, "--worker-setup", "module load 'python' # as usual").stdout
    assert "no such module" in ldacluster(*command, "--worker-setup", "echo no such module; false", status=1).stdout


@pytest.mark.parametrize("client", CLIENTS)
def test_the_only_host_is_logged_in_to_again(sshd, start, expected, client):
    job = start(*LONG, "--hosts", "127.0.0.2", *sshd.options, "--ssh-client", client)
    job.await_order(2).workers[0].kill()
    assert "Restarting the worker on 127.0.0.2" in job.finish()
    assert job.model() == expected(*LONG)


def test_settings_that_a_site_makes_for_all_users_do_not_stop_the_login(sshd, ldacluster, tmp_path):
    (tmp_path / ".ssh/known_hosts").write_text((sshd.folder / "known_hosts").read_text())
    site = "ProxyCommand /usr/bin/sss_ssh_knownhostsproxy -p %p %h\nUserKnownHostsFile /dev/null\n"
    (tmp_path / ".ssh/config").write_text(site)
    assert "yes, in" in ldacluster("doctor", "--hosts", "127.0.0.2", *sshd.options[:4]).stdout
