import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from semie.engine.text import piece

TEXTS = st.lists(
    st.sampled_from([" the", " cat", " ", "\n", "🦊", "🧬", "鱻", "汉", "é", "."]), min_size=1, max_size=25
).map("".join)


@pytest.fixture(scope="module", params=["byte-level", "sentencepiece"])
def codec(request, plain):
    if request.param == "byte-level":
        return plain[1].encode, plain[1].decode
    # As in Llama 2: a piece's leading space is dropped, and unknown characters fall back on bytes.
    vocabulary = ["<unk>", "▁the", "▁cat", "▁", ".", *(f"<0x{byte:02X}>" for byte in range(256))]
    tokenizer = Tokenizer(models.Unigram([(token, -1.0) for token in vocabulary], 0, byte_fallback=True))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse(), decoders.Strip(" ", 1, 0)]
    tokenizer.decoder = decoders.Sequence(steps)
    assert tokenizer.decode([2]) == "cat"
    return lambda text: tokenizer.encode(text).ids, tokenizer.decode


def pieces(decode, tokens, length):
    tokens = tuple(tokens)
    return [
        piece(lambda ids: decode(list(ids)), tokens[:at], tokens[at : at + length])
        for at in range(0, len(tokens), length)
    ]


@given(TEXTS, st.integers(1, 5))
def test_pieces_join_to_the_decoded_whole_with_no_broken_character(codec, text, length):
    encode, decode = codec
    joined = "".join(pieces(decode, encode(text), length))
    assert joined == decode(encode(text))
    assert "\ufffd" not in joined


def test_a_character_shows_once_it_is_whole(codec):
    encode, decode = codec
    shown = list(itertools.accumulate(pieces(decode, encode(" the🧬"), 1)))
    assert len(shown) > 2 and shown[-2].endswith("the") and shown[-1].endswith("the🧬")
