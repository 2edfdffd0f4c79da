"""Published and converted models on every target, and against the real runtimes."""

import pytest

import firstbyte
from corpus import corpus
from firstbyte import FirstbyteError
from networks import ALL

MLPERF_TINY = ["ad01_int8", "kws_ref_model", "pretrainedResnet_quant", "vww_96_int8"]
SMALL = [
    *(f"published/{name}" for name in MLPERF_TINY),
    "published/hello_world_int8",
    "published/micro_speech_quantized",
    "published/person_detect",
    "converted/lenet5_fashion",
    "converted/lenet5_fashion_float_io",
    "converted/odd_shapes",
    "converted/squeeze_excite",
]
LARGE = [
    "published/mobilenet_v2_1_0_224_quant",
    "published/mobilenet_v2_quantized_1x3x224x224",
    "converted/squeezenet1_1_random",
    "converted/mobilenet_v1_random",
    "converted/resnet18_random",
    "converted/resnet50_random",
]
NOT_IN_TFLM = {"converted/odd_shapes": "space_to_batch", LARGE[0]: "uint8 conv"}


def agree(name, targets, count, **options):
    result = firstbyte.check(
        corpus(f"models/{name}.tflite"), targets=targets, random=count, **options
    )
    assert result, firstbyte.to_text(result)
    assert all(layer.bytes_compared for pair in result.pairs for layer in pair.layers[:-1])


@pytest.mark.parametrize(
    "name", [*SMALL, *(pytest.param(n, marks=pytest.mark.slow) for n in LARGE)]
)
def test_every_layer_equals_the_runtimes(name):
    count = 8 if name in SMALL else 2
    agree(name, "ref@litert,litert", count)
    if name not in NOT_IN_TFLM:
        agree(name, "ref,tflm", count)


@pytest.mark.parametrize("name", NOT_IN_TFLM)
def test_tflm_declares_what_it_would_get_wrong(name):
    with pytest.raises(FirstbyteError, match=f"tflm cannot run .*unsupported.*{NOT_IN_TFLM[name]}"):
        agree(name, "ref,tflm", 1)


@pytest.mark.parametrize("runtime", ["xnnpack", "litert-opt"])
@pytest.mark.parametrize("name", MLPERF_TINY)
def test_the_optimized_runtimes_follow_their_arithmetics(name, runtime):
    agree(f"published/{name}", ["ref", runtime], 20, arithmetic=runtime)


@pytest.mark.parametrize(
    "name", [*SMALL, *(pytest.param(n, marks=pytest.mark.slow) for n in LARGE)]
)
def test_every_port_equals_the_reference(name):
    agree(name, ALL, 1)


def test_a_runtime_computes_its_own_way():
    model = corpus("models/published/ad01_int8.tflite")
    assert firstbyte.check(model, targets="ref,litert", random=20).suspects == ["litert"]


def test_the_ablation_shows_that_shift_rounding_dominates():
    photograph = firstbyte.Preprocessed(
        corpus("inputs/classifier_input.bmp"), mean=[0.485, 0.456, 0.406], std=[0.229, 0.224, 0.225]
    )
    ablation = firstbyte.ablate(corpus(f"models/{LARGE[1]}.tflite"), photograph)
    assert {v.arithmetic: round(v.mean_absolute_deviation, 2) for v in ablation.variants} == {
        "single": 0.75,
        "ztaq": 0.57,
        "ztaq-floor": 0.69,
        "no-multiplier-rounding": 0.74,
        "shared-shift": 0.80,
        "no-shift-rounding": 2.36,
        "no-rounding": 2.36,
        "ztaq-v1": 2.35,
        "ztaq-v0": 2.36,
    }
