package io.weft.core.transport;

/**
 * The service under which the RDMA module lists its transport. No two of Weft's jars may list the
 * same service, because Maven's assembly and shade plugins keep only one file of each name.
 */
public interface FabricTransport extends Transport {}
