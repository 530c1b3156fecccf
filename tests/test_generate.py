"""What `generate` is given beside the prompt."""

from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from transformers import TextIteratorStreamer

import semie
from tests.tiny_models import model_of, tiny_model, tiny_tokenizer

PROMPTS = ["w10 w11 w12 w13", "w20"]


def generate(model, prompts=PROMPTS, search=None, **options):
    tokenizer = tiny_tokenizer()
    inputs = tokenizer(prompts, return_tensors="pt", padding=True, return_token_type_ids=False)
    loop = search and semie.custom_generate(tokenizer, judge="exact", **search)
    return model.generate(**inputs, max_new_tokens=12, do_sample=False, custom_generate=loop, **options).tolist()


def ends_in_0_or_5(input_ids, scores, **unused):
    return input_ids[:, -1] % 5 == 0


def test_greedy_stops_where_generates_own_loop_stops():
    model, greedy = tiny_model(), {"decoder": "greedy"}
    expected = generate(model, stopping_criteria=[ends_in_0_or_5])
    assert expected != generate(model)
    assert generate(model, search=greedy, stopping_criteria=[ends_in_0_or_5]) == expected


def test_stop_strings_end_the_text_as_in_generates_own_loop(plain):
    model, tokenizer = plain
    inputs = tokenizer("Monday, Tuesday,", return_tensors="pt")
    options = {"max_new_tokens": 8, "stop_strings": ["ursd"], "tokenizer": tokenizer, "do_sample": False}
    output = model.generate(**inputs, **options, custom_generate=semie.custom_generate(tokenizer, decoder="greedy"))
    assert output.tolist() == model.generate(**inputs, **options).tolist()
    assert tokenizer.decode(output[0]).endswith("Wednesday, Thursday")


@pytest.mark.parametrize("decoder", ["semie", "beam", "best-of-n", "semie-plus"])
def test_every_branch_of_a_search_stops(decoder):
    search = {"decoder": decoder, "pick": "score"}
    [row] = generate(tiny_model(), PROMPTS[:1], search, stopping_criteria=[ends_in_0_or_5])
    assert [token % 5 == 0 for token in row[4:]] == [False] * (len(row) - 5) + [True]


class Recorder(list):
    def put(self, tokens):
        self.append(tokens.tolist())

    def end(self):
        self.append("end")


@pytest.mark.parametrize("decoder", ["semie", "beam", "greedy"])
def test_a_streamer_gets_the_prompt_then_exactly_the_answer(decoder):
    model, seen = tiny_model(eos_token_id=list(range(1, 10))), Recorder()
    rows = generate(model, search={"decoder": decoder, "lookahead": 2}, streamer=seen)
    assert seen == [[row[:4] for row in rows], *map(list, list(zip(*rows, strict=True))[4:]), "end"]


def test_tokens_are_streamed_as_soon_as_they_are_certain():
    model, seen = tiny_model(), Recorder()
    model.register_forward_hook(lambda *_: seen.append("pass"))
    generate(model, PROMPTS[:1], {"budget": 1, "lookahead": 4}, streamer=seen)
    assert [event == "pass" for event in seen[1:-1]] == ([True] * 4 + [False] * 4) * 3


def test_a_refusal_does_not_leave_the_streamers_reader_waiting():
    streamer = TextIteratorStreamer(tiny_tokenizer(), skip_prompt=True, timeout=60)
    with ThreadPoolExecutor() as pool:
        work = pool.submit(
            generate, tiny_model(), PROMPTS[:1], {"rollouts": 2}, streamer=streamer, inputs_embeds=torch.zeros(1, 4, 32)
        )
        assert "".join(streamer) == ""
        with pytest.raises(semie.SemieError, match="cannot take inputs_embeds"):
            work.result()


def test_a_model_that_sees_takes_text_and_refuses_an_image():
    text = tiny_model("gemma-3").config.to_dict()
    vision = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    vision |= {"image_size": 4, "patch_size": 4}
    model = model_of("gemma3", text_config=text, vision_config=vision, mm_tokens_per_image=1, image_token_index=13)
    greedy = {"decoder": "greedy"}
    assert generate(model, ["w10 w11"], greedy) == generate(model, ["w10 w11"])
    with pytest.raises(semie.SemieError, match="images or other inputs"):
        generate(model, PROMPTS[:1], greedy, pixel_values=torch.zeros(1, 3, 4, 4))
