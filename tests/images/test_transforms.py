import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from proteinreg.images.settings import Deformations
from proteinreg.images.transforms import copies, cropped_and_flipped, deformed, tangents

IMAGES = torch.rand(4, 3, 28, 28, generator=torch.Generator().manual_seed(0))
KEYS = st.lists(st.integers(0, 2**62), min_size=4, max_size=4).map(torch.tensor)


@given(KEYS)
def test_a_crop_is_a_window_of_the_padded_image_or_its_mirror(keys):
    for image, crop in zip(IMAGES, cropped_and_flipped(IMAGES, keys), strict=True):
        windows = F.pad(torch.stack([image, image.flip(-1)]), (4,) * 4).unfold(2, 28, 1).unfold(3, 28, 1)
        assert (windows == crop[:, None, None]).all(dim=(1, 4, 5)).sum() == 1


@given(KEYS)
def test_a_deformation_stays_an_image_and_depends_on_its_own_key_alone(keys):
    moved = deformed(IMAGES, keys, Deformations())
    assert 0 <= moved.min() <= moved.max() <= 1
    torch.testing.assert_close(moved[2:3], deformed(IMAGES[2:3], keys[2:3], Deformations()))


def test_on_a_ramp_a_tangent_is_a_smooth_field_of_about_the_amplitude():
    ramp = torch.arange(28.0).expand(1, 1, 28, 28)
    fields = tangents(*copies(ramp, torch.tensor([0]), 200), Deformations(deformation_amplitude=2))[..., 1:-1, 1:-1]
    assert 1.5 < fields.std() < 2.1
    assert fields.diff().std() < 0.25 * fields.std()
