"""The mathematics of the recommender, on arrays. Days are counted from 1970, and NaN stands for unknown."""
