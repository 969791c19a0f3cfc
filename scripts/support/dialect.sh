# Both MPI APIs are package mpi, so a class path has one of them.

# Sets dialect from the source files that are given, unless none of them tells.
dialect_of_sources() {
  if grep -qsE 'COMM_WORLD\s*\.\s*(get(Rank|Size)|[a-z]\w*[A-Z]\w*|send|recv|barrier|bcast)\s*\(' -- "$@" </dev/null; then
    dialect=ompi
  elif grep -qsE '\.\s*(Rank|Size|Barrier|Wtime)\s*\(\s*\)|MPI\s*\.\s*OBJECT\b' -- "$@" </dev/null; then
    dialect=mpj
  elif grep -qsE '\.\s*getRank\s*\(\s*\)' -- "$@" </dev/null; then
    dialect=ompi
  fi
}

# Sets dialect, unless an option has, from the program in target and user_path.
find_dialect() {
  local main=${target[0]} names
  [[ $dialect || $main != --module=* ]] || dialect=ompi
  [[ $dialect || $main != *.java ]] || dialect_of_sources "$main"
  [[ $dialect || $main != *.java ]] || dialect_of_sources "$(dirname -- "$main")"/*.java
  [[ $dialect || $main != *.java ]] || dialect=ompi
  [[ $dialect || $main != org.jbtl.* || $main == *.JarMain ]] || dialect=ompi
  [[ -z $dialect ]] || return 0
  # Most main classes ask for their rank, which spares a JVM. A name in a class file follows its length.
  names=$(LC_ALL=C grep -saoE $'mpi/Intracomm|\x07getRank|\x04Rank|\x04Size' -- "${user_path%%:*}/${main//.//}.class") || true
  [[ $names == *Intracomm* && $names == *getRank* && $names != *$'\x04'* ]] && dialect=ompi && return
  [[ $main != org.jbtl.cli.run.JarMain ]] || main=${target[1]}
  jvm_options launcher -XX:+UseSerialGC
  dialect=$("$jdk/bin/java" "${launcher_flags[@]}" "${jvm[@]}" -cp "$class_path" org.jbtl.cli.run.Dialect \
    "$user_path" "$main" 2>/dev/null) || true
  dialect=${dialect##*$'\n'}
  [[ $dialect == mpj ]] || dialect=ompi
}

# Sets library_path to the jars for the dialect.
choose_library() {
  library_path=$class_path
  [[ $dialect == mp* ]] || return 0
  [[ $lib ]] || die "the dialect of MPJ Express needs jars; unset JBTL_CLASSPATH"
  local jar others=("$lib"/mpj/*.jar)
  library_path=${others[0]}
  for jar in "${jars[@]}"; do
    [[ ${jar##*/} == mpi-[0-9]* ]] || library_path+=:$jar
  done
}
