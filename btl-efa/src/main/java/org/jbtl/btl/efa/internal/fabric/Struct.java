package org.jbtl.btl.efa.internal.fabric;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jbtl.mpool.internal.Raw;

/**
 * libfabric's structures on 64-bit Linux, as far into each as this transport looks. A constant is
 * named after its C structure; a member takes eight bytes unless it is marked {@code :4}.
 */
enum Struct {
  FI_INFO(
      "next caps mode addr_format:4 src_addrlen dest_addrlen src_addr dest_addr handle tx_attr"
          + " rx_attr ep_attr domain_attr fabric_attr"),
  FI_TX_ATTR("caps mode op_flags msg_order comp_order inject_size size iov_limit rma_iov_limit"),
  FI_RX_ATTR("caps mode op_flags msg_order comp_order total_buffered_recv size"),
  FI_EP_ATTR("type:4 protocol:4 protocol_version:4 max_msg_size"),
  FI_DOMAIN_ATTR(
      "domain name threading:4 control_progress:4 data_progress:4 resource_mgmt:4 av_type:4"
          + " mr_mode:4 mr_key_size cq_data_size cq_cnt ep_cnt tx_ctx_cnt rx_ctx_cnt max_ep_tx_ctx"
          + " max_ep_rx_ctx max_ep_stx_ctx max_ep_srx_ctx cntr_cnt mr_iov_limit caps mode auth_key"
          + " auth_key_size max_err_data mr_cnt"),
  FI_FABRIC_ATTR("fabric name prov_name"),
  FI_AV_ATTR("type:4 rx_ctx_bits:4 count"),
  FI_CQ_ATTR("size flags format:4"),
  FI_EQ_ATTR("size"),
  FI_MR_ATTR(
      "mr_iov iov_count access offset requested_key context auth_key_size auth_key iface:4 device"),
  FI_CQ_DATA_ENTRY("op_context flags len buf data"),
  FI_CQ_ERR_ENTRY("op_context flags len buf data tag olen err:4 prov_errno:4 err_data"),
  FI_EQ_ERR_ENTRY("fid context data err:4 prov_errno:4 err_data"),
  IOVEC("iov_base iov_len"),
  FI_RMA_IOV("addr len key"),
  FI_IOC("addr count"),
  FI_RMA_IOC("addr count key"),
  FI_MSG_ATOMIC("msg_iov desc iov_count addr rma_iov rma_iov_count datatype:4 op:4 context data"),
  FI_MSG("msg_iov desc iov_count addr context data"),
  FI_MSG_RMA("msg_iov desc iov_count addr rma_iov rma_iov_count context data"),

  FID("fclass context ops"),
  FID_FABRIC("fid.fclass fid.context fid.ops ops"),
  FID_DOMAIN("fid.fclass fid.context fid.ops ops mr"),
  FID_EP("fid.fclass fid.context fid.ops ops cm msg rma tagged atomic"),
  FID_AV("fid.fclass fid.context fid.ops ops"),
  FID_CQ("fid.fclass fid.context fid.ops ops"),
  FID_EQ("fid.fclass fid.context fid.ops ops"),
  FID_MR("fid.fclass fid.context fid.ops mem_desc key"),

  FI_OPS("size close bind control"),
  FI_OPS_FABRIC("size domain passive_ep eq_open"),
  FI_OPS_DOMAIN("size av_open cq_open endpoint"),
  FI_OPS_MR("size reg regv regattr"),
  FI_OPS_AV("size insert"),
  FI_OPS_CQ("size read readfrom readerr sread sreadfrom signal strerror"),
  FI_OPS_EQ("size read readerr write sread strerror"),
  FI_OPS_EP("size cancel getopt"),
  FI_OPS_CM("size setname getname"),
  FI_OPS_MSG("size recv recvv recvmsg send sendv sendmsg inject"),
  FI_OPS_RMA("size read readv readmsg write writev writemsg"),
  FI_OPS_ATOMIC(
      "size write writev writemsg inject readwrite readwritev readwritemsg compwrite compwritev compwritemsg");

  /** Structures grow at the end from release to release, so ours are zeroed and this long. */
  static final int ROOM = 512;

  @SuppressWarnings("ImmutableEnumChecker") // layouts are immutable
  private final StructLayout layout;

  Struct(String members) {
    List<MemoryLayout> laidOut = new ArrayList<>();
    long offset = 0;
    for (String member : members.split(" ", -1)) {
      boolean narrow = member.endsWith(":4");
      if (!narrow && offset % Long.BYTES != 0) {
        laidOut.add(MemoryLayout.paddingLayout(Integer.BYTES));
        offset += Integer.BYTES;
      }
      ValueLayout type = narrow ? ValueLayout.JAVA_INT : ValueLayout.JAVA_LONG;
      laidOut.add(type.withName(member.replace(":4", "")));
      offset += type.byteSize();
    }
    layout =
        MemoryLayout.structLayout(laidOut.toArray(new MemoryLayout[0]))
            .withName(name().toLowerCase(Locale.ROOT));
  }

  /** Returns the address of zeroed room for any structure. */
  static long allocate(Arena arena) {
    return arena.allocate(ROOM, Long.BYTES).address();
  }

  StructLayout layout() {
    return layout;
  }

  long offsetOf(String member) {
    return layout.byteOffset(PathElement.groupElement(member));
  }

  /** Reads a member by name, which is too slow for a data path. */
  long get(long struct, String member) {
    long address = struct + offsetOf(member);
    return isNarrow(member) ? Raw.getInt(address) : Raw.getLong(address);
  }

  /** Writes a member by name, which is too slow for a data path. */
  void set(long struct, String member, long value) {
    long address = struct + offsetOf(member);
    if (isNarrow(member)) {
      Raw.putInt(address, (int) value);
    } else {
      Raw.putLong(address, value);
    }
  }

  /** Reads a member that points to a C string. */
  String text(long struct, String member) {
    long address = get(struct, member);
    return address == 0 ? "" : Raw.ALL.getString(address);
  }

  /** Returns an entry of an operation table. */
  NativeFunction function(long table, String member) {
    return NativeFunction.at(get(table, member));
  }

  private boolean isNarrow(String member) {
    return layout.select(PathElement.groupElement(member)).byteSize() == Integer.BYTES;
  }
}
