package io.weft.rdma.path;

/**
 * The parameters of a path query. The GIDs are in hexadecimal.
 *
 * @param serviceLevel the class of service that is asked for, by which the subnet picks the level
 */
public record PathKey(String source, String destination, int partition, int serviceLevel) {}
