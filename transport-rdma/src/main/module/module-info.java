/**
 * The RDMA transport. It requires what jnr-ffi needs, which as an automatic module cannot say so.
 */
module io.weft.rdma {
  requires io.weft.core;
  requires java.logging;
  requires jdk.unsupported;
  requires jffi;
  requires org.apache.commons.pool2;
  requires org.jnrproject.ffi;
  requires org.objectweb.asm;
  requires org.objectweb.asm.commons;
  requires org.objectweb.asm.tree;
  requires org.objectweb.asm.tree.analysis;
  requires org.objectweb.asm.util;

  exports io.weft.rdma;
  exports io.weft.rdma.cm;
  exports io.weft.rdma.feed;
  exports io.weft.rdma.link;
  exports io.weft.rdma.path;
  exports io.weft.rdma.verbs;

  provides io.weft.core.transport.FabricTransport with
      io.weft.rdma.RdmaTransport;
}
