"""Writes the .tflite files beside it, with random weights. Only this needs TensorFlow."""

from pathlib import Path

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(0)
random = np.random.default_rng(0)


def convert(name, inputs, outputs, edge_type):
    model = keras.Model(inputs, outputs)
    # Fresh biases are zero, and would hide a fault.
    weights = model.get_weights()
    model.set_weights([w + random.uniform(0, 0.2, w.shape) * (w.ndim == 1) for w in weights])
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: (
        [random.uniform(-1, 1, [n or 1 for n in x.shape]).astype("f4") for x in model.inputs]
        for _ in range(4)
    )
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = edge_type
    Path(__file__).with_name(f"{name}.tflite").write_bytes(converter.convert())


def sequence(name, shape, edge_type, *steps):
    x = source = keras.Input(shape)
    for step in steps:
        x = step(x)
    convert(name, source, x, edge_type)


sequence(
    "one_axis",
    (32, 3),
    tf.int8,
    layers.Conv1D(8, 3, activation="relu"),
    layers.BatchNormalization(),
    layers.MaxPooling1D(),
    layers.Conv1D(8, 3, padding="causal", dilation_rate=2),
    layers.Activation("relu6"),
    layers.SeparableConv1D(6, 3, padding="same"),
    layers.AveragePooling1D(2, padding="same"),
    layers.ZeroPadding1D(1),
    layers.Cropping1D(1),
    layers.Conv1D(4, 3, dilation_rate=3, padding="same", activation="tanh"),
    layers.Dense(5, activation="relu"),
    layers.GlobalAveragePooling1D(),
    layers.Dense(3, activation="softmax"),
)
sequence(
    "uint8_edges",
    (16, 16, 4),
    tf.uint8,
    layers.Rescaling(0.5, 0.1),
    layers.Normalization(mean=[0.1, 0.2, 0.3, 0.4], variance=[1, 2, 3, 4]),
    layers.Conv2D(8, 3, groups=2, padding="same", activation="swish"),
    layers.ReLU(max_value=0.3),
    layers.ReLU(negative_slope=0.1),
    layers.Cropping2D(((1, 0), (0, 2))),
    layers.Permute((2, 1, 3)),
    layers.DepthwiseConv2D(3, dilation_rate=2, padding="same", use_bias=False),
    layers.Activation("hard_sigmoid"),
    layers.Reshape((-1, 8)),
    layers.Dense(4, use_bias=False),
    layers.GlobalMaxPooling1D(),
    layers.Dense(1, activation="sigmoid"),
)
sequence(
    "unsupported",
    (8, 8, 2),
    tf.int8,
    layers.Conv2D(4, 3),
    layers.UpSampling2D(),
    layers.Conv2DTranspose(2, 3),
    layers.ELU(),
)

a, b = keras.Input((8, 8, 3)), keras.Input((8, 8, 3))
x, y = layers.Conv2D(4, 3, padding="same")(a), layers.Conv2D(4, 1, activation="relu")(b)
joined = layers.Concatenate()([x, y, layers.Subtract()([x, y]), layers.Average()([x, y]), a])
pooled = layers.ReLU(6)(layers.MaxPooling2D(3, 2, "same")(joined))
left, right = keras.ops.split(pooled[..., :18], 2, axis=-1)
gated = layers.Activation("hard_swish")(left * right)[:, ::-1, 1::2]
spread = layers.GlobalAveragePooling2D(keepdims=True)(pooled) + pooled
outputs = [layers.Dense(3)(layers.Flatten()(gated)), layers.Softmax(axis=1)(spread), pooled[:, -1]]
convert("float_branches", [a, b], outputs, tf.float32)

sequence(
    "repeats",
    (3, 4, 4, 1),
    tf.int8,
    layers.TimeDistributed(layers.Conv2D(2, 3)),
    layers.Reshape((3, 4, 2)),
    layers.UpSampling2D((2, 3)),
    layers.GlobalAveragePooling2D(),
    layers.RepeatVector(2),
    lambda x: keras.ops.stack([x[:, 0], layers.Dense(2)(x[:, 1])], 1),
)
sequence("any_size", (None, None, 1), tf.int8, layers.Conv2D(2, 1))
