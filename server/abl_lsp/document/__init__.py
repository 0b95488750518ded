"""What one document declares and refers to. It knows nothing of other documents."""
