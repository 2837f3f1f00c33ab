"""From the bytes of `.ranex/policy.yaml` to a typed policy."""
