from ccgtool.data.label_sets import label_sets


def test_lists_of_labels_are_read_however_they_are_typed():
    found = label_sets(["Billing; delivery", "billing;;", "", "delivery ;billing; billing"], ";")
    assert found.names == ["billing", "delivery"]
    assert found.members.dense().tolist() == [[1, 1], [1, 0], [0, 0], [1, 1]]
    assert found.respelled == {"Billing": "billing"}


def test_without_a_separator_each_cell_is_one_label():
    assert label_sets(["a; b", " ", "a"], None).names == ["a", "a; b"]
