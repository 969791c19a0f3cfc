# Builds and boots QEMU guests that run this host's own programs: its root is their root, read-only.
# They need no KVM and have no way out. $work/share is their /run/share, and is writable.

packages=(qemu-system-x86 busybox-static cpio kmod make gcc linux-headers-amd64 rdma-core
  ibverbs-providers iproute2)
slot=04.0
guests=()

# Sets version, and unpacks (without installing) the kernel that belongs to the installed headers.
find_kernel() {
  local headers
  headers=$(dpkg-query -W -f '${Depends}' linux-headers-amd64)
  headers=${headers%% *}
  version=${headers#linux-headers-}
  kernel=$deps/kernel-$version
  [[ -d $kernel ]] && return
  echo "jbtl: unpacking linux-image-$version into $kernel"
  mkdir -p "$deps"
  (cd "$work" && apt-get -qq download "linux-image-$version" 2>download.log) || die "$(<"$work/download.log")"
  dpkg-deb -x "$work"/linux-image-*.deb "$work/kernel"
  [[ -d $work/kernel/lib ]] || ln -s usr/lib "$work/kernel/lib"
  /sbin/depmod -b "$work/kernel" "$version"
  mv "$work/kernel" "$kernel"
}

# build_xpmem SOURCE: leaves the kernel module and the library in $work/share.
build_xpmem() (
  [[ -f $1/kernel/xpmem_main.c ]] || die "$1 is not a copy of https://github.com/hpc/xpmem"
  mkdir "$work/xpmem"
  cp "$1"/kernel/*.[ch] "$1"/include/*.h "$work/xpmem"
  cc -O2 -shared -fPIC "-I$1/include" -o "$work/share/libxpmem.so.0" "$1/lib/libxpmem.c"
  cd "$work/xpmem"
  sources=(*.c)
  # These two are what its configure script finds for a current kernel.
  printf '%s\n' 'obj-m = xpmem.o' "xpmem-y = ${sources[*]/%.c/.o}" \
    'ccflags-y = -I$(src) -DKERNEL_3_8 -DHAVE_STRUCT_TASK_STRUCT_CPUS_MASK' >Kbuild
  make -j 2 -C "/usr/src/linux-headers-$version" "M=$PWD" >log 2>&1 || die "XPMEM does not build: $(<log)"
  cp xpmem.ko "$work/share"
)

make_initramfs() {
  local image=$work/initramfs file name
  mkdir -p "$image"/{bin,host,modules}
  cp "$(command -v busybox)" "$image/bin"
  /sbin/modprobe -d "$kernel" -S "$version" --show-depends -a virtio_pci 9pnet_virtio 9p dummy \
    crc32_generic rdma_rxe rdma_ucm | while read -r _ file _; do
    name=${file##*/}
    [[ -f $file && ! -f $image/modules/$name ]] || continue
    cp "$file" "$image/modules"
    echo "/modules/$name"
  done >"$image/order"
  # The kernel passes $job on from its command line.
  cat >"$image/init" <<'END'
#!/bin/busybox sh
/bin/busybox --install -s /bin
for module in $(cat /order); do insmod $module; done
mount -t 9p -o trans=virtio,msize=512000,ro,cache=loose host /host
cd /host
mount -t proc proc proc
mount -t sysfs sysfs sys
mount -t devtmpfs dev dev
mkdir -p dev/shm
ln -s /proc/self/fd dev/fd
for place in dev/shm run tmp; do mount -t tmpfs tmpfs $place; done
mkdir run/share
mount -t 9p -o trans=virtio,msize=512000 share run/share
hostname $job
chroot . /bin/bash -e /run/share/$job.sh && echo "$job passed"
dmesg | grep -E 'BUG|Oops|WARNING:' | sed 's/^/kernel fault: /'
poweroff -f
END
  chmod +x "$image/init"
  (cd "$image" && find . | cpio --quiet -o -H newc) >"$work/initramfs.cpio"
}

# boot JOB: starts a guest that runs the commands on standard input. All guests share one ivshmem device.
boot() {
  local export=security_model=none,multidevs=remap
  { printf 'export PATH=%q HOME=/tmp\ncd /tmp\n' "$jdk/bin:/usr/sbin:/usr/bin" && cat; } >"$work/share/$1.sh"
  timeout -k 5 "${JBTL_GUEST_SECONDS:-3600}" qemu-system-x86_64 -accel tcg,thread=multi -smp 2 -cpu Nehalem \
    -m 4096 -nodefaults -display none -no-reboot -serial "file:$logs/$1.log" \
    -kernel "$kernel/boot/vmlinuz-$version" -initrd "$work/initramfs.cpio" \
    -append "console=ttyS0 quiet loglevel=1 panic=-1 job=$1" \
    -object "memory-backend-file,id=window,share=on,size=64M,mem-path=$work/window" \
    -device "ivshmem-plain,memdev=window,addr=$slot" \
    -virtfs "local,path=/,mount_tag=host,readonly=on,$export" \
    -virtfs "local,path=$work/share,mount_tag=share,$export" </dev/null &
  guests+=($!)
}

# await_guests JOB...: shows their output, and fails unless they passed.
await_guests() {
  local job status=0
  wait
  guests=()
  for job; do
    tr -d '\r' <"$logs/$job.log" | sed "s/^/$job: /"
    grep -q "^$job passed" "$logs/$job.log" && ! grep -q '^kernel fault' "$logs/$job.log" || status=1
  done
  return $status
}
