"""Rewrites a SmolLM3 folder (safetensors) as one GGUF file of 4-bit weights: python to-gguf.py FOLDER FILE.

llama.cpp's own converter is in no package, and needs PyTorch.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np

folder, target = Path(sys.argv[1]), sys.argv[2]
config = json.loads((folder / "config.json").read_bytes())
tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
heads, key_heads = config["num_attention_heads"], config["num_key_value_heads"]

writer = gguf.GGUFWriter(target, "smollm3")
writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q4_0)
writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads)
writer.add_head_count_kv(key_heads)
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

added = {token["content"]: token for token in tokenizer["added_tokens"]}
vocabulary = tokenizer["model"]["vocab"] | {text: token["id"] for text, token in added.items()}
tokens = sorted(vocabulary, key=vocabulary.get)


def token_type(text):
    if text not in added:
        return gguf.TokenType.NORMAL
    return gguf.TokenType.CONTROL if added[text]["special"] else gguf.TokenType.USER_DEFINED


writer.add_tokenizer_model("gpt2")
# Llama 3's way to split text, without its opening token.
writer.add_tokenizer_pre("smaug-bpe")
writer.add_token_list(tokens)
writer.add_token_types([token_type(token) for token in tokens])
writer.add_token_merges([" ".join(pair) for pair in tokenizer["model"]["merges"]])
writer.add_bos_token_id(config["bos_token_id"])
writer.add_eos_token_id(config["eos_token_id"])
writer.add_add_bos_token(False)


def read_tensors():
    """A safetensors file is the length of its header, the header as JSON, and the tensors' bytes."""
    for path in sorted(folder.glob("*.safetensors")):
        stored = np.memmap(path, mode="r")
        header_end = 8 + int.from_bytes(stored[:8], "little")
        header = json.loads(stored[8:header_end].tobytes())
        header.pop("__metadata__", None)
        for name, entry in header.items():
            assert entry["dtype"] == "BF16", f"{name} is {entry['dtype']}"
            start, end = entry["data_offsets"]
            yield name, stored[header_end + start : header_end + end].reshape(*entry["shape"][:-1], -1)


# Its tensors have the names of Llama's.
names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
Type = gguf.GGMLQuantizationType

for name, rows in read_tensors():
    # Transformers keeps the halves of each rotary pair apart, and llama.cpp side by side.
    count = {"q_proj": heads, "k_proj": key_heads}.get(name.split(".")[-2])
    if count:
        rows = rows.reshape(count, 2, -1, rows.shape[1]).swapaxes(1, 2).reshape(rows.shape)
    kind = Type.F32 if rows.ndim == 1 else Type.Q8_0 if "embed_tokens" in name else Type.Q4_0
    weights = gguf.quantize(gguf.dequantize(rows, Type.BF16), kind)
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), weights, raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
