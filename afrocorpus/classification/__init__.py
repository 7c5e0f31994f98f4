"""Labels, augmentation, scores and the linear classifier. None of it needs torch."""
