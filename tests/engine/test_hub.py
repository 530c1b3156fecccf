import httpx
import pytest
from huggingface_hub import HfApi
from huggingface_hub.errors import GatedRepoError, OfflineModeIsEnabled, RepositoryNotFoundError

from semie.engine.catalogue import NLI_MODEL
from semie.engine.hub import Download, _bar, model_folder
from semie.engine.loading import load_engine
from semie.errors import SemieError
from tests.support import SMALL_MODEL, finish
from tests.tiny_models import tiny_model, tiny_tokenizer


def refusal(kind, status):
    return kind("refused", response=httpx.Response(status, request=httpx.Request("GET", "http://127.0.0.1")))


def hub_raises(monkeypatch, error):
    def model_info(*arguments, **options):
        raise error

    monkeypatch.setattr(HfApi, "model_info", model_info)


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (refusal(GatedRepoError, 403), "is gated: accept its licence"),
        (refusal(RepositoryNotFoundError, 404), "There is no model some/model"),
        (httpx.ConnectError("no route"), "cannot be reached"),
        (OfflineModeIsEnabled(), "cannot be reached"),
    ],
)
def test_each_hub_failure_has_its_own_message(monkeypatch, error, message):
    hub_raises(monkeypatch, error)
    with pytest.raises(SemieError, match=message):
        model_folder("some/model")


def test_a_cached_model_needs_no_network(monkeypatch):
    folder = model_folder(SMALL_MODEL)
    hub_raises(monkeypatch, httpx.ConnectError("no route"))
    assert model_folder(SMALL_MODEL) == folder


def test_a_download_states_its_size_and_counts_up(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    seen = []
    folder = model_folder("sentence-transformers/all-MiniLM-L6-v2", seen.append)
    assert folder.is_relative_to(tmp_path) and (folder / "1_Pooling/config.json").exists()
    assert seen[0].total == pytest.approx((folder / "model.safetensors").stat().st_size, rel=0.02)
    assert [d.done for d in seen] == sorted(d.done for d in seen)
    assert seen[0].done == 0 and seen[-1].done == seen[-1].total and "of 9" in str(seen[0])


def test_two_bars_for_one_file_give_a_figure_that_only_rises():
    seen = []
    bar = _bar(Download("m", 100, 200), 100, seen.append)
    received, written = bar(total=100), bar(total=100)
    for which, step in [(received, 60), (written, 20), (received, 70), (written, 80)]:
        which.update(step)
        which.refresh()
    assert list(dict.fromkeys(download.done for download in seen)) == [100, 160, 200] and seen[-1].done == 200


@pytest.mark.parametrize("naming", ["config.json", "tokenizer_config.json"])
def test_a_models_code_is_fetched_once_it_is_trusted(monkeypatch, tmp_path, naming):
    monkeypatch.setattr("huggingface_hub.try_to_load_from_cache", lambda *_: str(tmp_path / "config.json"))
    hub_raises(monkeypatch, httpx.ConnectError("no route"))
    for file in ["config.json", "model.safetensors", "tokenizer.json"]:
        (tmp_path / file).write_text("{}")
    (tmp_path / naming).write_text('{"auto_map": {"A": ["own.A", null], "B": "other/model--theirs.B"}}')
    assert model_folder("some/model") == tmp_path
    for file, code in [("own.py", "from .parts import A"), ("parts.py", "")]:
        with pytest.raises(SemieError, match="cannot be reached"):
            model_folder("some/model", with_code=True)
        (tmp_path / file).write_text(code)
    assert model_folder("some/model", with_code=True) == tmp_path


def test_a_tokenizer_that_is_only_a_sentencepiece_model_loads(tmp_path):
    import sentencepiece

    lines = iter(["the cat sat on the mat", "a dog lay by the door"])
    with (tmp_path / "spm.model").open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=lines, model_writer=file, vocab_size=20, minloglevel=2
        )
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "DebertaV2Tokenizer"}')
    tiny_model("gpt2").save_pretrained(tmp_path)
    engine = load_engine(str(tmp_path))
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / "spm.model")).encode("the cat")
    assert list(engine.encode("the cat")[1:-1]) == pieces


def test_a_folder_loads(tmp_path):
    tiny_model("lfm2").save_pretrained(tmp_path)
    tiny_tokenizer().save_pretrained(tmp_path)
    assert finish(load_engine(str(tmp_path)), prompt="w10", max_tokens=5).answer.text


def test_a_models_own_code_does_not_run_by_default(tmp_path):
    tiny_tokenizer().save_pretrained(tmp_path)
    auto_map = '{"AutoConfig": "own.Config", "AutoModelForCausalLM": "own.Model"}'
    (tmp_path / "config.json").write_text(f'{{"model_type": "own", "auto_map": {auto_map}}}')
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(SemieError, match="--trust-remote-code"):
        load_engine(str(tmp_path))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("name", "message"), [(NLI_MODEL, "causal language model"), ("./no/such", "neither a folder"), (" ", "No model")]
)
def test_what_is_no_language_model_is_refused(name, message):
    with pytest.raises(SemieError, match=message):
        load_engine(name)
