"""A plain timm fine-tuning script: train_peer.py DATASET BACKBONE LR WEIGHTS_OUT

With a fifth argument it only scores those weights on the test split.
"""

import sys

import timm
import torch
from torchvision import datasets, transforms

EPOCHS = 10


def loader(folder, *steps, shuffle=False):
    normalize = transforms.Normalize(
        timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD
    )
    images = datasets.ImageFolder(
        folder, transforms.Compose([*steps, transforms.ToTensor(), normalize])
    )
    return torch.utils.data.DataLoader(images, 32, shuffle, drop_last=shuffle)


@torch.no_grad()
def top1(model, batches):
    model.eval()
    return sum((model(x).argmax(1) == y).sum().item() for x, y in batches) / len(batches.dataset)


def main(dataset, backbone, lr, out, only_score=False):
    torch.manual_seed(0)
    crop = transforms.RandomResizedCrop(224, (0.6, 1))
    train = loader(f"{dataset}/train", crop, transforms.RandomHorizontalFlip(), shuffle=True)
    val, test = (loader(f"{dataset}/{k}", transforms.Resize((224, 224))) for k in ("val", "test"))
    model = timm.create_model(backbone, pretrained=True, num_classes=len(train.dataset.classes))
    if only_score:
        model.load_state_dict(torch.load(out, weights_only=True))
        print(top1(model, test))
        return
    optimizer = torch.optim.AdamW(model.parameters(), float(lr), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, float(lr), EPOCHS * len(train))
    best = -1
    for _ in range(EPOCHS):
        model.train()
        for x, y in train:
            torch.nn.functional.cross_entropy(model(x), y, label_smoothing=0.1).backward()
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
        if (score := top1(model, val)) > best:
            best = score
            torch.save(model.state_dict(), out)


if __name__ == "__main__":
    main(*sys.argv[1:])
