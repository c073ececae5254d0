def test_brief_with_glossary_lists_each_matching_entry_once(run_namt, tiny_model, tmp_path):
    glossary = tmp_path / "terms.tsv"
    glossary.write_text("苹果\tZorb\n香蕉\tUnused\n", "utf-8")
    text = "他喜欢苹果。\n\n苹果卖了25元。\n"
    result = run_namt("names", "brief", tiny_model, "--glossary", glossary, stdin=text)
    assert result.out == "Use exactly these translations:\n苹果 = Zorb\n"


def test_brief_empty_input_prints_nothing(run_namt, tiny_model):
    assert run_namt("names", "brief", tiny_model)[:2] == (0, "")
