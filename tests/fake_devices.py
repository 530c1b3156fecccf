"""Stand-ins for a GPU, for machines that have none."""

import shutil
import subprocess

import torch
from torch.overrides import TorchFunctionMode
from torch.utils._pytree import tree_leaves, tree_map_only

CARD = torch.device("meta")  # the one other device that every build of torch knows


def nvidia_smi(monkeypatch, says):
    """None stands for a machine without the program."""
    which, run = shutil.which, subprocess.run

    def answer(command, **options):
        return subprocess.CompletedProcess(command, 0, says) if command[0] == "nvidia-smi" else run(command, **options)

    monkeypatch.setattr(
        shutil, "which", lambda name, **more: says and name if name == "nvidia-smi" else which(name, **more)
    )
    monkeypatch.setattr(subprocess, "run", answer)


class OnCard(torch.Tensor):
    """It says that it is on CARD, computes on the CPU, and refuses what CUDA refuses."""

    @staticmethod
    def __new__(cls, values):
        layout = {"strides": values.stride(), "storage_offset": values.storage_offset(), "dtype": values.dtype}
        with torch.inference_mode(values.is_inference()):
            tensor = torch.Tensor._make_wrapper_subclass(cls, values.shape, device=CARD, **layout)
        tensor.held = values
        return tensor

    __torch_function__ = torch._C._disabled_torch_function_impl

    @classmethod
    def __torch_dispatch__(cls, operation, types, args=(), kwargs=None):
        kwargs = dict(kwargs or {})
        # CUDA takes scalars, indices and copies from the host.
        checked = args[:1] if operation.__name__.startswith(("index.", "index_put", "copy_")) else (args, kwargs)
        if any(type(each) is torch.Tensor and each.dim() for each in tree_leaves(checked)):
            raise RuntimeError(f"{operation} got tensors on two devices")
        stays = (kwargs.pop("device", None) or CARD) == CARD
        args, kwargs = tree_map_only(cls, lambda each: each.held, (args, kwargs))
        return tree_map_only(torch.Tensor, cls if stays else lambda each: each, operation(*args, **kwargs))

    def tolist(self):
        return self.held.tolist()


class UsingCard(TorchFunctionMode):
    """Whatever is made on CARD or moved there keeps its values."""

    def __torch_function__(self, function, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        if function is torch.Tensor.__getitem__ and isinstance(args[1], tuple):  # torch would put a list on CARD itself
            args = args[0], tuple(torch.tensor(each) if isinstance(each, list) else each for each in args[1])
        if not any(isinstance(each, torch.device) and each == CARD for each in (*args, *kwargs.values())):
            return function(*args, **kwargs)
        args, kwargs = tree_map_only(torch.device, lambda _: torch.device("cpu"), (args, kwargs))
        return OnCard(function(*tree_map_only(OnCard, lambda each: each.held, args), **kwargs))


def move_to_card(model):
    for module in model.modules():
        for tensors in (module._parameters, module._buffers):
            tensors.update({name: OnCard(each.detach()) for name, each in tensors.items() if each is not None})
    return model
