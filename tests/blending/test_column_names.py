"""What a column's name tells of its role and its class."""

from mcs_cli.blending import column_names


def test_names_of_the_truth_of_answers_and_of_folds_have_a_role():
    for name in ("y_true", "Label", "predicted_class", "kfold", "oof_proba"):
        assert column_names.has_a_role(name), name
    for name in ("id", "lgbm", "predator"):
        assert not column_names.has_a_role(name), name


def test_a_sure_affix_comes_off_only_if_every_name_has_it():
    for names, classes in [
        (["lgbm_proba_class_a", "lgbm_proba_class_b"], ["a", "b"]),
        (["P(a)", "prob[b]"], ["a", "b"]),
        (["a_score", "b_score"], ["a", "b"]),
        (["proba_a", "b"], None),
    ]:
        assert column_names.without_sure_affix(names) == classes


def test_a_loose_affix_is_a_usual_prefix_or_the_words_that_all_names_share():
    for names, classes in [
        (["Class_1", "c-1"], ["1", "-1"]),
        (["is_cat"], ["cat"]),
        (["my_net_cat", "my_net_cow"], ["cat", "cow"]),
        (["my_net_cat"], None),
        (["cat", "cow"], None),
    ]:
        assert column_names.without_loose_affix(names) == classes


def test_the_last_word_of_a_name_is_its_class():
    assert column_names.model_and_class("random_forest.cat") == ("random_forest", "cat")
    assert column_names.model_and_class("cat") == ("", "cat")
