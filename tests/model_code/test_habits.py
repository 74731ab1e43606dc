"""What people do with any transformers model, tried on each of ours."""

import copy
import pickle

import pytest
import torch
from datasets import Dataset
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import Trainer, TrainingArguments

import claimgraph
from claimgraph import DataCollator
from support import ESSAY, SAMPLES, graph, structure, untrained

SHORT = ["Ban cars, since they pollute.", "Plant trees."]


@pytest.fixture(scope="module", params=["claimgraph-parser", "claimgraph-tagger", "claimgraph-edu-ap"])
def original(request, tiny_encoder):
    return untrained(request.param, tiny_encoder())


@pytest.fixture
def model(original):
    return copy.deepcopy(original[0])


@pytest.fixture
def tokenizer(original):
    return copy.deepcopy(original[1])


@pytest.fixture(scope="module")
def essays():
    return claimgraph.load_corpus(SAMPLES, split="validation[:4]")


def encoded(tokenizer, texts=SHORT):
    return tokenizer(texts, return_tensors="pt", padding=True)


def reloaded(model, folder, **options):
    model.save_pretrained(folder)
    return type(model).from_pretrained(folder, **options)


def trainer_for(model, tokenizer, folder, rows=None, **settings):
    args = TrainingArguments(folder, remove_unused_columns=False, use_cpu=True, save_strategy="no", **settings)
    return Trainer(model, args, train_dataset=rows, data_collator=DataCollator(model, tokenizer))


@pytest.mark.parametrize("texts", [SHORT, [ESSAY, "Plant trees."]], ids=["one window", "several"])
def test_hidden_states_are_the_encoders_and_embeddings_may_stand_for_ids(model, tokenizer, texts):
    inputs, config = encoded(tokenizer, texts), model.config
    output = model(**inputs, output_hidden_states=True)
    assert [x.shape for x in output.hidden_states] == [(*inputs.input_ids.shape, config.hidden_size)] * 2
    alone = model.base_model(**encoded(tokenizer, "Plant trees.")).last_hidden_state[0]
    torch.testing.assert_close(output.hidden_states[config.num_hidden_layers][1, : len(alone)], alone)

    vectors = model.get_input_embeddings()(inputs.input_ids).detach().requires_grad_()
    again = model(inputs_embeds=vectors, attention_mask=inputs.attention_mask)
    torch.testing.assert_close(again.logits, output.logits)
    again.logits[0, 1, 1].backward()
    assert again.hidden_states is None and vectors.grad[0].any() and not vectors.grad[1].any()


def test_attentions_and_tuples_can_be_asked_of_the_call_or_the_config(model, tokenizer, tmp_path):
    inputs = encoded(tokenizer)
    model = reloaded(model, tmp_path, attn_implementation="eager", output_hidden_states=True)
    output = model(**inputs, labels=inputs.attention_mask, output_attentions=True)
    assert list(output) == ["loss", "logits", "hidden_states", "attentions"]
    assert output.attentions[0].shape == (2, model.config.num_attention_heads, *[inputs.input_ids.shape[1]] * 2)
    model.config.return_dict = False
    torch.testing.assert_close(model(**inputs, labels=inputs.attention_mask, output_attentions=True), output.to_tuple())
    with pytest.raises(ValueError, match="at most 64 subwords"):
        model(**encoded(tokenizer, ESSAY), output_attentions=True)
    with pytest.raises(ValueError, match="one of input_ids, inputs_embeds"):
        model(**inputs, inputs_embeds=torch.zeros(2, 3, 16))


def test_new_tokens_change_nothing_else_and_are_saved(model, tokenizer, tmp_path):
    before = claimgraph.Parser(model.predictor(tokenizer))(ESSAY)
    tokenizer.add_tokens(["zzyzx"])
    model.resize_token_embeddings(len(tokenizer))
    tokenizer.save_pretrained(tmp_path)
    assert reloaded(model, tmp_path).config.vocab_size == len(tokenizer)
    parser = claimgraph.load(tmp_path, backend="torch")
    assert parser(ESSAY) == before and parser("Ban zzyzx.").text


def test_copies_half_precision_and_a_device_map_give_the_same_logits(model, tokenizer, tmp_path):
    inputs, copied = encoded(tokenizer), pickle.loads(pickle.dumps(model))
    expected = model(**inputs).logits
    for other in (copied, reloaded(model, tmp_path, device_map="auto")):
        torch.testing.assert_close(other(**inputs).logits, expected)
    half = type(model).from_pretrained(tmp_path, dtype="bfloat16")
    torch.testing.assert_close(half(**inputs).logits.float(), expected, atol=0.1, rtol=0)
    assert claimgraph.Parser(half.predictor(tokenizer))(ESSAY).text == ESSAY


def test_labels_that_the_scheme_lacks_are_refused(model, tmp_path):
    with pytest.raises(ValueError, match="takes its labels from its scheme"):
        reloaded(model, tmp_path, num_labels=5, ignore_mismatched_sizes=True)


def test_a_model_on_the_encoder_of_another_inherits_its_terms(model, tmp_path):
    theirs, ours = ({"name": name, "credit": name, "terms": "research only"} for name in ("theirs", "ours"))
    model.config.trained_on = [theirs]
    encoder = reloaded(model, tmp_path).encoder
    assert claimgraph.ClaimgraphTagger.from_encoder(encoder, trained_on=[ours]).config.trained_on == [theirs, ours]
    with pytest.raises(ValueError, match="is no encoder"):
        claimgraph.ClaimgraphTagger.from_encoder(model)


def test_freezing_the_base_model_leaves_the_heads_and_checkpointing_the_gradients(model, tokenizer, essays):
    batch = DataCollator(model, tokenizer)([essays[0]])
    gradients = []
    for own in (copy.deepcopy(model), model):
        torch.manual_seed(0)
        own.train()(**batch).loss.backward()
        gradients.append(own.get_input_embeddings().weight.grad)
        model.activation_checkpointing_enable()
    torch.testing.assert_close(*gradients)
    assert model.encoder.is_activation_checkpointing
    model.base_model.requires_grad_(False)
    assert model(**batch).loss.requires_grad


@pytest.mark.parametrize("targets", [["query", "value"], "all-linear"])
def test_peft_trains_and_saves_the_heads(model, original, tokenizer, essays, tmp_path, targets):
    adapted = get_peft_model(model, LoraConfig(task_type="TOKEN_CLS", r=2, target_modules=targets))
    trainer_for(adapted, tokenizer, tmp_path, essays, max_steps=2, learning_rate=1e-2).train()
    adapted.eval().save_pretrained(tmp_path)
    expected = claimgraph.Parser(adapted.predictor(tokenizer))(ESSAY)

    merged = PeftModel.from_pretrained(copy.deepcopy(original[0]), tmp_path).merge_and_unload()
    before, after = original[0].state_dict(), merged.state_dict()
    changed = {name.split(".")[0] for name in before if not torch.equal(before[name], after[name])}
    parts = {name.split(".")[0] for name in before}
    assert before.keys() == after.keys() and changed == parts - {"segmenter", "segmenter_tokenizer"}
    torch.testing.assert_close(merged(**encoded(tokenizer)).logits, adapted(**encoded(tokenizer)).logits)
    assert structure(claimgraph.Parser(merged.predictor(tokenizer))(ESSAY)) == structure(expected)


def test_an_adapter_that_transformers_adds_has_the_heads_too(model, original, tokenizer, tmp_path):
    model.add_adapter(LoraConfig(task_type="TOKEN_CLS", r=2, target_modules=["query"]))
    for weights in (own for own in model.parameters() if own.requires_grad):
        weights.data += torch.randn_like(weights)
    model.eval().save_pretrained(tmp_path)
    again = copy.deepcopy(original[0])
    again.load_adapter(tmp_path)
    for other in (again, PeftModel.from_pretrained(copy.deepcopy(original[0]), tmp_path)):
        torch.testing.assert_close(other.eval()(**encoded(tokenizer)).logits, model(**encoded(tokenizer)).logits)


def test_trainer_batches_by_length_and_predicts_graphs_without_labels(model, tokenizer, essays, tmp_path):
    settings = {"train_sampling_strategy": "group_by_length", "per_device_eval_batch_size": 3, "max_steps": 1}
    trainer = trainer_for(model, tokenizer, tmp_path, essays, **settings)
    trainer.train()
    output = trainer.predict(essays.select_columns(["id", "text", "length"]))
    assert output.label_ids is None
    graphs = {own.id: own for own in claimgraph.predicted_graphs(output, model, tokenizer)}
    parser = claimgraph.Parser(model.predictor(tokenizer))
    assert [graphs[row["id"]].components for row in essays] == [parser(row["text"]).components for row in essays]


def test_batches_that_trainer_leaves_apart_give_the_same_scores(model, tokenizer, essays, tmp_path):
    def scores(**settings):
        trainer = trainer_for(model, tokenizer, tmp_path, per_device_eval_batch_size=1, **settings)
        trainer.compute_metrics = claimgraph.make_compute_metrics(model, tokenizer)
        return {name: score for name, score in trainer.evaluate(essays.select([0, 1])).items() if "_f1" in name}

    assert scores(eval_do_concat_batches=False) == scores() != {}


def test_a_taggers_output_for_labelled_rows_is_its_logits(tiny_encoder, tmp_path):
    model, tokenizer = untrained("claimgraph-tagger", tiny_encoder())
    rows = Dataset.from_list([{"tokens": ["Ban", "cars"], "ner_tags": [1, 2]}])
    output = trainer_for(model, tokenizer, tmp_path).predict(rows)
    assert output.predictions.shape == (1, 2, 7)
    assert [own.text for own in claimgraph.predicted_graphs(output, model, tokenizer, rows)] == ["Ban cars"]
    with pytest.raises(claimgraph.ClaimgraphError, match="as rows="):
        claimgraph.predicted_graphs(output, model, tokenizer)


def test_the_collator_reads_a_rows_own_names_and_refuses_spans_inside_words(tiny_encoder):
    collate = DataCollator(*untrained("claimgraph-tagger", tiny_encoder()))
    row = {"tokens": ["Ban", "cars"], "ner_tags": [1, 2], "tag_names": ["O", "B-Claim", "I-Claim"]}
    assert collate([row])["labels"].tolist() == [[3, 4]]
    with pytest.raises(ValueError, match="its label 'B-Argument' is none of"):
        collate([claimgraph.load_corpus(SAMPLES, "bio", labels=3, split="validation")[0]])
    with pytest.raises(ValueError, match="3 begin or end inside a word"):
        collate([graph("我认为[M 应该禁车]。" * 3)])
