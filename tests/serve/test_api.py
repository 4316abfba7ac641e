import json
import logging
import re
import subprocess
import sys
import urllib.request
from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

import burnish
from burnish.serve import api
from burnish.serve.batching import Call, Extras, predict_batch

TOKEN = "a secret of some length"
ROW = {"area": "1,234", "town": "York"}


@pytest.fixture(scope="module")
def model():
    rng = np.random.default_rng(0)
    area, town = rng.uniform(1, 2000, 200).round(1), rng.choice(["York", "Bath"], 200)
    price = area + 500 * (town == "York") + rng.normal(0, 50, 200)
    table = pl.DataFrame({"area": [f"{a:,}" for a in area], "town": town, "price": price})
    return burnish.fit(table, "price", trials=1, models=["linear"], keep="area")


@pytest.fixture
def client(model):
    return TestClient(api.create_api(model), "http://127.0.0.1:8000")


def test_rows_are_answered_as_in_python(client, model):
    rows = [ROW, {"area": 80, "town": None, "note": "ignored"}]
    answers = client.post("/predict?interval=0.8", json=rows).json()
    assert [answer["prediction"] for answer in answers] == pytest.approx(model.predict(rows))
    assert all(answer["low"] < answer["prediction"] < answer["high"] for answer in answers)
    assert client.post("/predict", json=[]).json() == []


def test_one_callers_rows_never_change_anothers_answer(model):
    bodies = [[ROW], [ROW | {"area": "2,5"}, ROW | {"area": "1.234,5"}], [ROW | {"area": 1e12}]] * 2
    requests = [Call(rows, tuple(ROW), Extras()) for rows in bodies]
    alone = [predict_batch(model, [request])[0] for request in requests]
    for together, own in zip(predict_batch(model, requests), alone, strict=True):
        assert [answer.get("drift") for answer in together] == [a.get("drift") for a in own]
        predictions = [answer["prediction"] for answer in together]
        assert predictions == pytest.approx([answer["prediction"] for answer in own], rel=1e-5)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "JSON list"),
        (b"[" * 100_000, "JSON list"),
        (b'"examples/new_flats.csv"', "JSON list"),
        (b'["examples/new_flats.csv"]', "JSON list"),
        (b'[{"area": {"a": 1}}]', "plain values"),
        (b'[{"area": "\xff"}]', "JSON list"),
        (b'[{"area": 1}]', '"town"'),
        (b"[{}]", '"area"'),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused_with_its_cause(client, body, cause):
    reply = client.post("/predict", content=body)
    assert (reply.status_code, cause in reply.json()["detail"]) == (422, True)


def test_a_body_past_the_limits_is_refused(client, monkeypatch):
    monkeypatch.setattr(api, "MOST_BYTES", 1000)
    monkeypatch.setattr(api, "MOST_CELLS", 100)
    assert client.post("/predict", json=[ROW] * 40).status_code == 413
    assert client.post("/predict", content=iter([b" " * 600] * 2)).status_code == 413
    assert client.post("/predict", json=[{str(n): 1} for n in range(20)]).status_code == 413


def test_a_failure_never_logs_or_returns_a_row(client, monkeypatch, caplog):
    def fail(model, rows, *options):
        raise RuntimeError(rows)

    monkeypatch.setattr("burnish.serve.batching.predict_together", fail)
    with caplog.at_level(logging.DEBUG):
        reply = client.post("/predict", json=[ROW])
    assert reply.status_code == 500
    assert "York" not in reply.text + caplog.text


def test_only_this_machines_names_are_answered(client):
    statuses = {
        host: client.get("/health", headers={"Host": host}).status_code
        for host in ("localhost:8000", "[::1]:8000", "other.example", "localhost.other.example")
    }
    assert list(statuses.values()) == [200, 200, 400, 400]


def test_a_token_is_needed_for_all_but_the_health_check(model):
    client = TestClient(api.create_api(model, TOKEN))
    assert client.get("/health").status_code == 200
    assert client.get("/openapi.json").status_code == 401
    for token, status in ((TOKEN, 200), ("wrong", 401)):
        headers = {"Authorization": f"Bearer {token}"}
        assert client.post("/predict", json=[ROW], headers=headers).status_code == status


def test_it_describes_itself_with_no_network(client):
    request = client.get("/openapi.json").json()["paths"]["/predict"]["post"]["requestBody"]
    assert request["content"]["application/json"]["schema"]["items"]["required"] == ["area", "town"]
    page = client.get("/docs").text
    assert "<td>town</td>" in page
    assert "https://" not in page


def test_another_host_without_a_token_is_refused_before_it_listens(cli, monkeypatch):
    monkeypatch.delenv("BURNISH_TOKEN", raising=False)
    done = cli("serve", "model.burnish", "--host", "0.0.0.0")
    assert (done.code, "BURNISH_TOKEN" in done.err) == (2, True)


def test_the_command_prints_its_address_and_answers_there(model, tmp_path):
    model.save(tmp_path / "m.burnish")
    command = [sys.executable, "-m", "burnish", "serve", tmp_path / "m.burnish", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with opener.open(f"{address}/predict", json.dumps([ROW]).encode(), 60) as reply:
                assert json.load(reply)[0]["prediction"] == pytest.approx(model.predict(ROW)[0])
        finally:
            server.terminate()


def test_reasons_and_gains_are_answered_as_in_python(client, model):
    [answer] = client.post("/predict?reasons=2&gain=0.5&cost=10", json=[ROW]).json()
    expected = burnish.predict(model, ROW, reasons=2, gain=0.5, cost=10).table
    assert answer == pytest.approx(expected.drop(*ROW).row(0, named=True))
    assert answer["reason_1"].startswith("town is York (+") or answer["reason_2"].startswith("town")
    assert client.post("/predict?reasons=-1", json=[ROW]).status_code == 422


def test_callers_rows_are_never_each_others_background(model):
    client = TestClient(api.create_api(replace(model, background=None)), "http://localhost")
    reply = client.post("/predict?reasons=1", json=[ROW] * 50)
    assert (reply.status_code, "background" in reply.json()["detail"]) == (422, True)


@pytest.mark.parametrize(("query", "named"), [("reason=2", "reason"), ("gain=much", "gain")])
def test_a_wrong_option_is_refused_by_name(client, query, named):
    reply = client.post(f"/predict?{query}", json=[ROW])
    assert (reply.status_code, named in reply.json()["detail"]) == (422, True)
