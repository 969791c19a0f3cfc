# Hands a job with other hosts to the launcher that the cluster has.

# Succeeds unless the options name a host other than this one.
stays_here() {
  local hosts host
  [[ -z ${job[hostfile]:-} ]] || return 1
  IFS=, read -ra hosts <<<"${job[host]}"
  for host in "${hosts[@]}"; do
    [[ " localhost 127.0.0.1 $HOSTNAME ${HOSTNAME%%.*} " == *" ${host%%:*} "* ]] || return 1
  done
}

# pass OPTION WORD...: if the job has the option, adds the words with its value in place of @.
pass() {
  local value=${job[$1]:-}
  shift
  [[ -z $value ]] || launcher+=("${@//@/"$value"}")
}

choose_launcher() {
  local name program version
  for name in mpirun mpiexec srun; do
    program=$(command -v "$name") || continue
    launcher=("$program") version=$("$program" --version 2>&1) || true
    case $name,$version in
      srun,*) kind=slurm && return ;;
      *HYDRA* | *Intel*) kind=hydra && return ;;
      *Open\ MPI* | *OpenRTE*) kind=ompi && return ;;
    esac
  done
  die "other hosts need mpirun, mpiexec or srun, and none is on PATH. Install Open MPI or MPICH on every" \
    "host (on Debian: apt-get install openmpi-bin), or run inside a Slurm allocation"
}

add_job_options() {
  case $kind in
    ompi)
      launcher+=(--allow-run-as-root --oversubscribe --bind-to "${job[bind-to]:-none}")
      pass host --host @
      pass hostfile --hostfile @
      pass map-by --map-by @
      pass timeout --timeout @
      pass tag-output --tag-output
      pass output-filename --output-filename @
      pass keep-going --enable-recovery
      ;;
    hydra)
      pass host -hosts @
      pass hostfile -f @
      pass bind-to -bind-to @
      pass map-by -map-by @
      pass tag-output -prepend-rank
      pass output-filename -outfile-pattern @/stdout.%r -errfile-pattern @/stderr.%r
      pass keep-going -disable-auto-cleanup
      [[ -z ${job[timeout]:-} ]] || export MPIEXEC_TIMEOUT=${job[timeout]}
      ;;
    slurm)
      [[ -z ${job[map-by]:-}${job[bind-to]:-} ]] || usage "srun places ranks by options of its own: call it with 'jbtl java'"
      [[ $("${launcher[0]}" --mpi=list 2>&1) == *pmix* ]] && launcher+=(--mpi=pmix) || launcher+=(--mpi=pmi2)
      [[ ${job[keep-going]:-} ]] || launcher+=(--kill-on-bad-exit)
      [[ -z ${job[host]:-} ]] || launcher+=("--nodelist=$(sed 's/:[0-9]*//g' <<<"${job[host]}")")
      [[ -z ${job[hostfile]:-} ]] ||
        launcher+=("--nodelist=$(sed -n 's/^\s*\([^#: \t\r]\+\).*/\1/p' "${job[hostfile]}" | paste -sd,)")
      pass timeout --time=0:@
      pass tag-output --label
      pass output-filename --output=@/stdout.%t --error=@/stderr.%t
      ;;
  esac
}

# Takes the words after `jbtl run`, and does not return.
hand_over() {
  local kind launcher separator=()
  [[ -z ${job[hostfile]:-} || -r ${job[hostfile]} ]] || usage "cannot read the host file ${job[hostfile]}"
  [[ -z ${job[debug]:-} ]] || usage "--debug works only for a job on this host"
  choose_launcher
  add_job_options
  [[ -z ${job[output-filename]:-} ]] || mkdir -p -- "${job[output-filename]}"
  [[ -z ${job[trace]:-} ]] || : >"${job[trace]}"
  rest=("$@") variables=() parameters=()
  while ((${#rest[@]})); do
    parse "${rest[@]}"
    [[ $kind != slurm || ${#rest[@]} == 0 ]] || usage "srun runs several programs only by its own --multi-prog"
    [[ ${target[0]} != org.jbtl.cli.run.JarMain ]] || target[0]=-jar
    launcher+=("${separator[@]}" -n "$ranks" env -C "${directory:-$PWD}" "${variables[@]}" "$self" java
      ${dialect:+--dialect "$dialect"} ${job[trace]:+--trace "${job[trace]}"} ${module_path:+-p "$module_path"}
      "${parameters[@]}" "${options[@]}" -cp "$user_path" "${target[@]}")
    separator=(:)
  done
  exec "${launcher[@]}"
}
