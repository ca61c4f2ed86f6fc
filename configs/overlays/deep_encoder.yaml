# Three encoder layers. On bidaf, this is the control for bidaf_self_attention, which has three as well.
model:
  reader:
    init_args:
      encoder:
        init_args: {layers: 3}
