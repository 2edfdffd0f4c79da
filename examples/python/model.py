import weights

import firstbyte


def digits():
    layers = weights.read()
    matrix, bias = layers["conv"]
    filters = matrix.reshape(3, 3, 1, 6)

    net = firstbyte.Builder("digits", arithmetic="float32", weight_layout="hwio")
    net.input((8, 8, 1), scale=1 / 256, zero_point=-128)
    net.conv("conv", filters, bias, weight_scale=1 / 64, scale=1 / 64, zero_point=-128, relu=True)
    net.max_pool("pool", 2)
    net.dense("logits", *layers["logits"], weight_scale=1 / 128, scale=1 / 8)
    return net.build()
