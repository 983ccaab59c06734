"""Finds the vehicles in one frame, with DETR in ONNX Runtime."""
