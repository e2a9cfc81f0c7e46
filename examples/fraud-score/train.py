"""Writes risk.onnx from invented data. It needs scikit-learn and skl2onnx."""
import numpy as np
from skl2onnx import to_onnx
from sklearn.linear_model import LogisticRegression

# The columns are count10m, spent24h and merchants1h, in the order in which pipeline.yaml passes them.
features = np.array(
    [[0, 20, 0], [1, 35, 1], [1, 400, 1], [2, 90, 2], [0, 650, 1], [4, 300, 3], [5, 900, 4], [3, 700, 3], [6, 60, 5]],
    dtype=np.float32,
)
is_fraud = [0, 0, 0, 0, 0, 1, 1, 1, 1]

model = LogisticRegression(max_iter=1000).fit(features, is_fraud)
with open("risk.onnx", "wb") as file:
    file.write(to_onnx(model, features[:1], name="risk").SerializeToString())
