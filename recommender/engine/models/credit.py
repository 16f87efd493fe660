"""Shares the trees' score out among the features: each split is credited with the change that it makes."""

from typing import Any

import numpy as np


def leaf_credits(model: dict[str, Any]) -> np.ndarray:
    """[trees, leaves, features], from LightGBM's dump. A leaf's credits add up to its value less its root's."""
    trees = model["tree_info"]
    credits = np.zeros((len(trees), max(tree["num_leaves"] for tree in trees), len(model["feature_names"])), np.float32)
    for tree, leaves in zip(trees, credits, strict=True):
        _descend(tree["tree_structure"], leaves[0].copy(), leaves)
    return credits


def _descend(node: dict[str, Any], credit: np.ndarray, leaves: np.ndarray) -> None:
    if "leaf_value" in node:
        leaves[node.get("leaf_index", 0)] = credit
        return
    for child in (node["left_child"], node["right_child"]):
        further = credit.copy()
        further[node["split_feature"]] += child.get("leaf_value", child.get("internal_value")) - node["internal_value"]
        _descend(child, further, leaves)
