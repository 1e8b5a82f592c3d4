import numpy as np
import pytest

torch = pytest.importorskip("torch")

from gefx.plugins.deep.architectures import initialised  # noqa: E402


def convolutions(network):
    return [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d)]


def block(x, convolution, relu=True):
    """Convolution, batch norm at its initial statistics and ReLU, on (channels, time), in NumPy."""
    weights = convolution.weight.detach().numpy()[:, :, 0]
    kernel = weights.shape[-1]
    padded = np.pad(x, [(0, 0), ((kernel - 1) // 2, kernel // 2)])
    y = np.einsum("fck,ctk->ft", weights, np.lib.stride_tricks.sliding_window_view(padded, kernel, axis=1))
    return (np.maximum(y, 0) if relu else y) / np.sqrt(1 + 1e-5)


def plain_fcn(x, layers):
    for layer in layers:
        x = block(x, layer)
    return x


def plain_resnet(x, layers):
    for blocks, projection in ((layers[:3], layers[3]), (layers[4:7], layers[7]), (layers[8:], None)):
        x = np.maximum(plain_fcn(x, blocks) + (block(x, projection, relu=False) if projection else x), 0)
    return x


@pytest.mark.parametrize(
    ("architecture", "plain", "filters", "kernels"),
    [
        ("fcn", plain_fcn, [128, 256, 128], [8, 5, 3]),
        ("resnet", plain_resnet, [64] * 4 + [128] * 7, [8, 5, 3, 1, 8, 5, 3, 1, 8, 5, 3]),
    ],
)
@pytest.mark.parametrize("points", [1, 21])
def test_a_network_is_the_papers(architecture, plain, filters, kernels, points):
    network = initialised(architecture, channels=2, classes=3, seed=0).eval()
    layers = convolutions(network)
    assert [layer.out_channels for layer in layers] == filters
    assert [layer.kernel_size[1] for layer in layers] == kernels

    x = np.random.default_rng(0).normal(size=(2, points))
    expected = network.head.weight.detach().numpy() @ plain(x, layers).mean(axis=1)
    found = network(torch.tensor(x[None], dtype=torch.float32))[0].detach().numpy()
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-6)


def test_weights_follow_the_seed_and_leave_torchs_own_state_alone():
    before = torch.get_rng_state()
    first, again, other = (initialised("fcn", 1, 2, seed).head.weight for seed in (1, 1, 2))
    assert torch.equal(first, again) and not torch.equal(first, other)
    assert torch.equal(before, torch.get_rng_state())
