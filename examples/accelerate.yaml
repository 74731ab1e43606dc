# accelerate launch --config_file examples/accelerate.yaml train.py recipes/parser-small.yaml
compute_environment: LOCAL_MACHINE
# On CPUs too: with MULTI_CPU or --cpu, accelerate needs MPI to start more than one process.
distributed_type: MULTI_GPU
# In all, over every machine: one for each GPU.
num_processes: 2
# 'no' leaves the choice to the recipe, whose default is bf16 where the hardware has it. Or name bf16 or fp16.
mixed_precision: 'no'

# For several machines, raise num_machines, give each its own machine_rank, and name the first one's address.
num_machines: 1
machine_rank: 0
main_process_ip: 127.0.0.1
main_process_port: 29500
rdzv_backend: static
same_network: true

use_cpu: false
