package io.weft.rdma.verbs;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The constants and struct offsets of 64-bit Linux. A wrong one crashes the JVM, so a test compiles
 * each against the C headers: a constant by its name, a member by its name in lower case, and
 * {@code SIZE} as the struct's size. A struct that the library fills in may grow from release to
 * release, so it has a {@code ROOM} that is no less than its size.
 */
final class Abi {
  /** The C name of a struct, or of a member where it is not the field's own. */
  @Retention(RetentionPolicy.RUNTIME)
  @interface C {
    String value();
  }

  static final int AF_INET = 2;
  static final int AF_INET6 = 10;
  static final int EPERM = 1;
  static final int ENOMEM = 12;
  static final int EADDRINUSE = 98;
  static final int EADDRNOTAVAIL = 99;
  static final int F_SETFL = 4;
  static final int O_NONBLOCK = 0x800;
  static final int EFD_NONBLOCK = 0x800;
  static final int EFD_CLOEXEC = 0x80000;
  static final int POLLIN = 1;

  static final int IBV_ACCESS_LOCAL_WRITE = 1;
  static final int IBV_ACCESS_REMOTE_WRITE = 2;
  static final int IBV_ACCESS_REMOTE_READ = 4;
  static final int IBV_QPT_RC = 2;
  static final int IBV_QPT_UD = 4;
  static final int IBV_WR_SEND = 2;
  static final int IBV_WR_RDMA_READ = 4;
  static final int IBV_SEND_SIGNALED = 2;
  static final int IBV_SEND_INLINE = 8;
  static final int IBV_WC_SUCCESS = 0;
  static final int IBV_WC_WR_FLUSH_ERR = 5;
  static final int IBV_WC_RETRY_EXC_ERR = 12;
  static final int IBV_EVENT_CQ_ERR = 0;
  static final int IBV_EVENT_DEVICE_FATAL = 8;

  static final int RDMA_PS_TCP = 0x106;
  static final int RDMA_PS_UDP = 0x111;
  static final int RDMA_OPTION_ID = 0;
  static final int RDMA_OPTION_ID_TOS = 0;
  static final int RDMA_OPTION_ID_ACK_TIMEOUT = 3;
  static final int RDMA_OPTION_IB = 1;
  static final int RDMA_OPTION_IB_PATH = 1;
  static final int RDMA_CM_JOIN_MC_ATTR_ADDRESS = 1;
  static final int RDMA_CM_JOIN_MC_ATTR_JOIN_FLAGS = 2;
  static final int RDMA_MC_JOIN_FLAG_FULLMEMBER = 0;
  static final int RDMA_MC_JOIN_FLAG_SENDONLY_FULLMEMBER = 1;

  static final int IBV_PATH_FLAG_GMP = 1;
  static final int IBV_PATH_FLAG_PRIMARY = 2;
  static final int IBV_PATH_FLAG_BIDIRECTIONAL = 40;
  static final int IBV_LINK_LAYER_INFINIBAND = 1;
  static final int IBV_TRANSPORT_IWARP = 1;
  static final int IBV_QP_STATE = 1;
  static final int IBV_QP_AV = 1 << 7;
  static final int IBV_QP_PATH_MTU = 1 << 8;
  static final int IBV_QP_TIMEOUT = 1 << 9;
  static final int IBV_QP_MAX_QP_RD_ATOMIC = 1 << 13;
  static final int IBV_QPS_ERR = 6;

  private Abi() {}

  @C("pollfd")
  interface PollFd {
    int SIZE = 8;
    int FD = 0;
    int EVENTS = 4;
    int REVENTS = 6;
  }

  @C("sockaddr_in")
  interface Inet4 {
    int SIN_FAMILY = 0;
    int SIN_PORT = 2;
    int SIN_ADDR = 4;
  }

  @C("sockaddr_in6")
  interface Inet6 {
    int SIZE = 28;
    int SIN6_FAMILY = 0;
    int SIN6_PORT = 2;
    int SIN6_ADDR = 8;
  }

  @C("ibv_context")
  interface Context {
    int DEVICE = 0;

    @C("ops.poll_cq")
    int POLL_CQ = 96;

    @C("ops.req_notify_cq")
    int REQ_NOTIFY_CQ = 104;

    @C("ops.post_send")
    int POST_SEND = 208;

    @C("ops.post_recv")
    int POST_RECV = 216;

    int ASYNC_FD = 268;
  }

  @C("ibv_device")
  interface DeviceInfo {
    int TRANSPORT_TYPE = 20;
  }

  @C("ibv_device_attr")
  interface DeviceAttr {
    int ROOM = 512;
    int VENDOR_ID = 96;
    int MAX_QP_WR = 112;
    int MAX_CQE = 132;
    int MAX_QP_RD_ATOM = 144;
    int MAX_QP_INIT_RD_ATOM = 156;
  }

  @C("ibv_async_event")
  interface AsyncEvent {
    int SIZE = 16;
    int ELEMENT = 0;
    int EVENT_TYPE = 8;
  }

  @C("ibv_comp_channel")
  interface CompChannel {
    int FD = 8;
  }

  @C("ibv_mr")
  interface Mr {
    int LKEY = 36;
    int RKEY = 40;
  }

  @C("ibv_ah_attr")
  interface AhAttr {
    int SIZE = 32;
    int SL = 26;

    @C("grh.traffic_class")
    int TRAFFIC_CLASS = 22;
  }

  @C("ibv_qp_init_attr")
  interface QpInitAttr {
    int SIZE = 64;
    int SEND_CQ = 8;
    int RECV_CQ = 16;

    @C("cap.max_send_wr")
    int MAX_SEND_WR = 32;

    @C("cap.max_recv_wr")
    int MAX_RECV_WR = 36;

    @C("cap.max_send_sge")
    int MAX_SEND_SGE = 40;

    @C("cap.max_recv_sge")
    int MAX_RECV_SGE = 44;

    @C("cap.max_inline_data")
    int MAX_INLINE_DATA = 48;

    int QP_TYPE = 52;
  }

  @C("ibv_sge")
  interface Sge {
    int SIZE = 16;
    int ADDR = 0;
    int LENGTH = 8;
    int LKEY = 12;
  }

  @C("ibv_send_wr")
  interface SendWr {
    int SIZE = 128;
    int WR_ID = 0;
    int NEXT = 8;
    int SG_LIST = 16;
    int NUM_SGE = 24;
    int OPCODE = 28;
    int SEND_FLAGS = 32;

    @C("wr.rdma.remote_addr")
    int REMOTE_ADDR = 40;

    @C("wr.rdma.rkey")
    int RKEY = 48;

    @C("wr.ud.ah")
    int AH = 40;

    @C("wr.ud.remote_qpn")
    int REMOTE_QPN = 48;

    @C("wr.ud.remote_qkey")
    int REMOTE_QKEY = 52;
  }

  @C("ibv_recv_wr")
  interface RecvWr {
    int SIZE = 32;
    int WR_ID = 0;
    int NEXT = 8;
    int SG_LIST = 16;
    int NUM_SGE = 24;
  }

  @C("ibv_wc")
  interface Wc {
    int SIZE = 48;
    int WR_ID = 0;
    int STATUS = 8;
    int BYTE_LEN = 20;
  }

  @C("rdma_event_channel")
  interface Channel {
    int FD = 0;
  }

  @C("rdma_cm_id")
  interface Id {
    int VERBS = 0;
    int QP = 24;

    @C("route.addr.src_addr")
    int SRC_ADDR = 32;

    @C("route.addr.dst_addr")
    int DST_ADDR = 160;

    @C("route.addr.addr.ibaddr.sgid")
    int SGID = 288;

    @C("route.addr.addr.ibaddr.dgid")
    int DGID = 304;

    @C("route.addr.addr.ibaddr.pkey")
    int PKEY = 320;

    @C("route.path_rec")
    int PATH_REC = 328;

    int PORT_NUM = 348;
  }

  @C("ibv_sa_path_rec")
  interface SaPath {
    int SIZE = 64;
    int DGID = 0;
    int SGID = 16;
    int DLID = 32;
    int SLID = 34;
    int FLOW_LABEL = 40;
    int HOP_LIMIT = 44;
    int TRAFFIC_CLASS = 45;
    int REVERSIBLE = 48;
    int PKEY = 54;
    int SL = 56;
    int MTU = 58;
    int RATE = 60;
    int PACKET_LIFE_TIME = 62;
  }

  @C("ibv_path_data")
  interface PathData {
    int SIZE = 72;
    int FLAGS = 0;

    @C("path.dgid")
    int DGID = 16;

    @C("path.sgid")
    int SGID = 32;

    @C("path.dlid")
    int DLID = 48;

    @C("path.slid")
    int SLID = 50;

    @C("path.flowlabel_hoplimit")
    int FLOWLABEL_HOPLIMIT = 52;

    @C("path.tclass")
    int TCLASS = 56;

    @C("path.reversible_numpath")
    int REVERSIBLE_NUMPATH = 57;

    @C("path.pkey")
    int PKEY = 58;

    @C("path.qosclass_sl")
    int QOSCLASS_SL = 60;

    @C("path.mtu")
    int MTU = 62;

    @C("path.rate")
    int RATE = 63;

    @C("path.packetlifetime")
    int PACKETLIFETIME = 64;
  }

  @C("ibv_port_attr")
  interface PortAttr {
    int ROOM = 128;
    int STATE = 0;
    int ACTIVE_MTU = 8;
    int LID = 34;
    int SM_LID = 36;
    int ACTIVE_WIDTH = 43;
    int ACTIVE_SPEED = 44;
    int LINK_LAYER = 46;
  }

  @C("ibv_qp_attr")
  interface QpAttr {
    int ROOM = 256;
    int QP_STATE = 0;
    int PATH_MTU = 8;

    @C("ah_attr.grh.traffic_class")
    int TRAFFIC_CLASS = 78;

    int MAX_RD_ATOMIC = 126;
    int TIMEOUT = 130;
  }

  @C("rdma_conn_param")
  interface ConnParam {
    int SIZE = 24;
    int PRIVATE_DATA = 0;
    int PRIVATE_DATA_LEN = 8;
    int RESPONDER_RESOURCES = 9;
    int INITIATOR_DEPTH = 10;
    int RETRY_COUNT = 12;
    int RNR_RETRY_COUNT = 13;
  }

  @C("rdma_cm_event")
  interface Event {
    int SIZE = 80;
    int ID = 0;
    int LISTEN_ID = 8;
    int EVENT = 16;
    int STATUS = 20;

    @C("param.conn.private_data")
    int PRIVATE_DATA = 24;

    @C("param.conn.private_data_len")
    int PRIVATE_DATA_LEN = 32;

    @C("param.conn.responder_resources")
    int RESPONDER_RESOURCES = 33;

    @C("param.conn.initiator_depth")
    int INITIATOR_DEPTH = 34;

    @C("param.ud.private_data")
    int JOIN_CONTEXT = 24;

    @C("param.ud.ah_attr")
    int AH_ATTR = 40;

    @C("param.ud.qp_num")
    int QP_NUM = 72;

    @C("param.ud.qkey")
    int QKEY = 76;
  }

  @C("rdma_cm_join_mc_attr_ex")
  interface JoinAttr {
    int SIZE = 16;
    int COMP_MASK = 0;
    int JOIN_FLAGS = 4;
    int ADDR = 8;
  }
}
