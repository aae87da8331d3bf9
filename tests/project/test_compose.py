"""docker-compose.yml, with no Docker engine: its file is checked and its commands are run."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from leadfleet.config.icp_file import example_text
from leadfleet.local.redis_server import find_server
from tests.docs import ROOT, doc
from tests.rig import ACME, acme, eventually
from tests.shell import flower_get, free_port, read_csv


@pytest.fixture
def variables(tmp_path):
    for name in ("docker-compose.yml", "Dockerfile"):
        shutil.copy(ROOT / name, tmp_path)
    subprocess.run([sys.executable, ROOT / "scripts/prepare_env.py"], check=True)
    return dict(line.split("=") for line in Path(".env").read_text().split())


def compose_command():
    for command in (["docker-compose"], ["docker", "compose"]):
        found = shutil.which(command[0])
        if found and subprocess.run([*command, "version"], capture_output=True).returncode == 0:
            return command
    return pytest.skip("Docker Compose is not installed")


def test_the_compose_fleet_publishes_only_its_two_pages_on_loopback(variables):
    command = [*compose_command(), "--profile", "producer", "config", "--format", "json"]
    services = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)[
        "services"
    ]

    published = {
        name: [p["host_ip"] for p in s["ports"]] for name, s in services.items() if "ports" in s
    }
    assert published == {"flower": ["127.0.0.1"], "review": ["127.0.0.1"]}
    assert set(services) == {"redis", "worker", "producer", "flower", "review"}
    assert services["producer"]["pull_policy"] == "build"
    assert "container_name" not in services["worker"]
    assert services["redis"]["volumes"][0]["target"] == "/data"
    assert re.search(r"^USER leadfleet$", Path("Dockerfile").read_text(), re.MULTILINE)


def test_the_page_gets_every_setting_in_env_and_flower_gets_none():
    services = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
    review = services["review"]
    # `environment` wins over `env_file`, so it must pass on each variable that it names.
    replaced = [name for name, value in review["environment"].items() if f"${{{name}:" not in value]

    assert (review["env_file"], replaced) == (".env", ["LEADFLEET_REDIS_URL"])
    assert services["flower"]["env_file"] == []


def test_the_services_own_commands_finish_a_list(variables, shell, world):
    redis_port, flower_port, review_port = (str(free_port()) for _ in range(3))
    # Only what differs outside a container is changed: addresses, ports and the server's name.
    outside = {
        "redis-server": f"{find_server()} --bind 127.0.0.1",
        "@redis:": "@127.0.0.1:",
        "0.0.0.0": "127.0.0.1",
        "6379": redis_port,
        "5555": flower_port,
        "8765": review_port,
    }
    text = re.sub(
        "|".join(map(re.escape, outside)),
        lambda m: outside[m[0]],
        Path("docker-compose.yml").read_text(),
    )
    text = re.sub(r"\$\{(\w+):[?-]([^}]*)\}", lambda m: variables.get(m[1], m[2]), text)
    services = yaml.safe_load(text.replace("$$", "$"))["services"]

    def start(name):
        return shell.start(*services[name]["command"], **services[name]["environment"])

    redis_env = shell.env | services["redis"]["environment"]
    redis = shell.spawn(services["redis"]["command"], redis_env)
    eventually(lambda: "Ready to accept" in redis.output)
    if shutil.which("redis-cli"):
        health = services["redis"]["healthcheck"]["test"][1]
        assert subprocess.run(health, shell=True, env=redis_env).returncode == 0
        assert subprocess.run(health, shell=True, env=shell.env).returncode != 0

    world.web.sites[ACME] = acme()
    shell.write_list([ACME])
    worker, *_ = map(start, ("worker", "flower", "review"))
    start("producer").ends_with(0)
    shell.env |= services["producer"]["environment"]
    shell("status", "--watch")
    shell("export", "--out", "out.csv")
    assert read_csv(Path("out.csv"))[0]["lf_segment"] == "fit"

    flower, password = f"http://127.0.0.1:{flower_port}", variables["LEADFLEET_FLOWER_PASSWORD"]
    assert flower_get(f"{flower}/tasks", password=password).status == 200
    assert {flower_get(flower + path).status for path in ("/tasks", "/metrics", "/api/tasks")} == {
        401
    }
    assert flower_get(f"{flower}/tasks", password="wrong").status == 401
    review = f"http://127.0.0.1:{review_port}"
    assert b"1 of 1" in flower_get(review, password=variables["LEADFLEET_REVIEW_PASSWORD"]).data
    assert flower_get(review, password=password).status == 401
    worker.terminate()
    worker.ends_with(0)


def test_the_documented_steps_give_the_producer_the_users_icp(rig, command, monkeypatch):
    Path("data").mkdir()
    Path("leads.csv").write_text(ACME)
    Path("icp.toml").write_text(example_text().replace("Self-serve B2B SaaS", "My very own"))
    subprocess.run(re.search(r"(?m)^cp .*", doc("fleet.md"))[0], shell=True, check=True)
    monkeypatch.chdir("data")

    assert "ICP: My very own" in command("enqueue", "leads.csv")
