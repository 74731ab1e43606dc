"""What travels in a checkpoint. Modules import only flat siblings, as transformers' remote code requires."""
