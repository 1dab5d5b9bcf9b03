import numpy as np
import onnx
import onnxruntime
import pytest
import skl2onnx
from skl2onnx.common import data_types as types
from sklearn import compose, linear_model, pipeline, preprocessing

import transect

NUMBERS = ["heat", "steam", "idle"]


def stored(graph, table, folder, **keywords):
    """The session of an ONNX file, after a save and a load without that file."""
    onnx.save(graph, folder / "m.onnx")
    quick = {"regions": {"effort": 0.01}}
    transect.explore(table, model=folder / "m.onnx", options=quick, **keywords).save(
        folder / "s.h5"
    )
    (folder / "m.onnx").unlink()
    return transect.load(folder / "s.h5")


def directly(graph, feeds):
    return onnxruntime.InferenceSession(graph.SerializeToString()).run(None, feeds)


@pytest.mark.parametrize(
    ("tensor", "dtype", "batch"),
    [
        (types.FloatTensorType, "f4", None),
        (types.DoubleTensorType, "f8", None),
        (types.FloatTensorType, "f4", 1),
    ],
)
def test_one_tensor_of_either_precision_and_any_batch(oven, tmp_path, tensor, dtype, batch):
    x = oven[NUMBERS].to_numpy(dtype)
    model = linear_model.Ridge().fit(x, oven.crust)
    graph = skl2onnx.convert_sklearn(model, initial_types=[("x", tensor([batch, 3]))])
    answer = stored(graph, oven, tmp_path, inputs=NUMBERS).predict(oven[:5])
    expected = [directly(graph, {"x": row[None]})[0].item() for row in x[:5]]
    assert answer.prediction.tolist() == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("maps", [True, False])
def test_named_inputs_with_labels_and_probabilities(oven, tmp_path, maps):
    table = oven.assign(crust=np.where(oven.crust > 95, "dark", "pale")).rename(
        columns={"heat": "heat °C"}
    )
    columns = compose.make_column_transformer(
        (preprocessing.OneHotEncoder(), ["tray"]), (preprocessing.StandardScaler(), ["heat__C"])
    )
    x = table.rename(columns={"heat °C": "heat__C"})[["tray", "heat__C"]]
    model = pipeline.make_pipeline(columns, linear_model.LogisticRegression()).fit(x, table.crust)
    kinds = [
        ("tray", types.StringTensorType([None, 1])),
        ("heat__C", types.FloatTensorType([None, 1])),
    ]
    graph = skl2onnx.convert_sklearn(model, initial_types=kinds, options={"zipmap": maps})
    answer = stored(graph, table, tmp_path).predict(table)
    feeds = {"tray": x[["tray"]].to_numpy(object), "heat__C": x[["heat__C"]].to_numpy("f4")}
    labels, chances = directly(graph, feeds)
    assert answer.prediction.tolist() == labels.tolist()
    assert answer.p_pale.tolist() == pytest.approx([row["pale" if maps else 1] for row in chances])


def test_a_model_that_names_another_file_is_refused(oven, tmp_path):
    x = oven[NUMBERS].to_numpy()
    graph = skl2onnx.to_onnx(linear_model.Ridge().fit(x, oven.crust), x[:1])
    graph.graph.initializer[0].external_data.add(key="location", value="weights.bin")
    (tmp_path / "m.onnx").write_bytes(graph.SerializeToString())
    with pytest.raises(transect.TransectError, match="other files"):
        transect.explore(oven, model=tmp_path / "m.onnx", inputs=NUMBERS)
