/** Congestion reports, with which an application can shed load. Uses no other package. */
@NullMarked
package io.weft.jms.congestion;

import org.jspecify.annotations.NullMarked;
