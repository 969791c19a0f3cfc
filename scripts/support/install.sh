# Installs what a checkout needs, through whichever package manager there is.

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then
    "$@"
  elif have sudo && { sudo -n true 2>/dev/null || [[ -t 2 ]]; }; then
    sudo "$@"
  else
    return 1
  fi
}

apt_install() {
  have apt-get || return 1
  echo "jbtl: installing $* with apt"
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # A list that fails to refresh matters only if the installation then fails.
  as_root "${apt[@]}" update || true
  as_root "${apt[@]}" install -y --no-install-recommends "$@" >/dev/null
}

# install_missing PACKAGE...: installs those of Debian's packages that are not there.
install_missing() {
  local package missing=()
  have dpkg-query || return
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || apt_install "${missing[@]}"
}

dnf_install() {
  have dnf && echo "jbtl: installing $* with dnf" && as_root dnf -q -y install "$@"
}

# Sets conda to a program that installs from conda-forge.
find_conda() {
  for conda in micromamba mamba conda; do
    have $conda && return
  done
  return 1
}

# conda_install NAME PACKAGE...: makes the environment $deps/NAME.
conda_install() {
  find_conda || return 1
  echo "jbtl: installing ${*:2} from conda-forge into $deps/$1"
  rm -rf "${deps:?}/$1"
  mkdir -p "$deps"
  "$conda" create -q -y -p "$deps/$1" --override-channels -c conda-forge "${@:2}" >/dev/null || {
    rm -rf "${deps:?}/$1"
    return 1
  }
}

# Sets jdk and mvn. conda-forge comes first since it needs no root and changes no default.
install_toolchain() {
  find_jdk javac || {
    conda_install jdk 'openjdk=25' || apt_install openjdk-25-jdk-headless ||
      dnf_install java-25-openjdk-devel || true
    find_jdk javac
  } || die "JDK 25 or later is needed, and none could be found or installed. Run one of
  sudo apt-get install openjdk-25-jdk-headless     (Debian 13, Ubuntu 24.04 and later)
  sudo dnf install java-25-openjdk-devel           (Fedora, RHEL)
  micromamba create -p $deps/jdk -c conda-forge openjdk=25
or unpack Temurin 25 from https://adoptium.net and set JAVA_HOME to it."

  mvn=$deps/maven/bin/mvn
  have mvn || [[ -x $mvn ]] || conda_install maven maven || apt_install maven || dnf_install maven ||
    die "Maven is needed, and could not be installed. Run 'sudo apt-get install maven' or
'sudo dnf install maven', or unpack it from https://maven.apache.org and put its bin on PATH."
  ! have mvn || mvn=mvn
}
