import math

import pytest

from afrocorpus.tokenization.own_codec import CHAT_TEMPLATE


@pytest.mark.parametrize("layout", ["messages", "completion"])
def test_trl_trains_on_the_output_unchanged(cli, layout):
    trl = pytest.importorskip("trl")
    import datasets
    import transformers

    cli.write("pairs.tsv", "English\tKiswahili\nWater\tMaji\nFire\tMoto\n")
    cli.write("swa.tsv", "tweet\tlabel\nSafi sana\tpositive\n")
    cli.ok("build-instruct", "pairs.tsv", "swa.tsv", "-o", "out", "--layout", layout)
    cli.ok("tokenizer", "out", "-o", "tok")
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        "tok", chat_template=CHAT_TEMPLATE, split_special_tokens=False
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    config = transformers.LlamaConfig(vocab_size=len(tokenizer), num_hidden_layers=1, **sizes)
    trainer = trl.SFTTrainer(
        transformers.LlamaForCausalLM(config),
        trl.SFTConfig("run", max_steps=1, use_cpu=True, bf16=False, report_to="none"),
        train_dataset=datasets.load_dataset("out", split="train", cache_dir="cache"),
        processing_class=tokenizer,
    )
    assert trainer.train().training_loss == pytest.approx(math.log(len(tokenizer)), rel=0.05)
    assert tokenizer.decode(trainer.train_dataset[0]["input_ids"]).endswith("Maji</s>")
