# Prometheus's alerts for Weft. Give each node, or each group of replicas, a job of its own with "weft" in its name.
groups:
  - name: weft
    rules:
      - alert: WeftNodeDown
        expr: up{job=~".*weft.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} gives no metrics"
          description: The node is down, or Prometheus cannot reach it or log in. Prometheus's page of targets has the error.

      - alert: WeftNodeFull
        expr: weft_accepting == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} has no room for more messages"
          description: Senders wait or fail. Find the backlog with weft stat, and consume or purge it, or add disk or heap. A restart does not help.

      # One machine's word is not enough: a machine that is cut off hears from no partition.
      - alert: WeftPartitionDown
        expr: max by (job, partition) (weft_partition_up) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The partition {{ $labels.partition }} of {{ $labels.job }} does not answer"
          description: Its destinations are not served. Among replicas it needs a majority of its copies; weft stat shows which machines are silent.

      - alert: WeftDiskFilling
        expr: |
          max without (partition) (weft_partition_disk_bytes / (weft_partition_disk_limit_bytes > 0)) > 0.8
          or weft_disk_bytes / (weft_disk_limit_bytes > 0) > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The journal of {{ $labels.instance }} has {{ $value | humanizePercentage }} of its space"
          description: One queue is full at about 89%. Find the backlog with weft stat, or add disk.

      - alert: WeftDestinationFull
        expr: max without (instance) (weft_destination_full) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.kind }} {{ $labels.name }} of {{ $labels.job }} is full"
          description: Its senders wait or fail. The node's log names the limit.

      # An empty queue has no series. A queue that had none ten minutes ago counts from 0 only if
      # its oldest message is younger than that, since Prometheus may have been down.
      - alert: WeftDeadLettersGrowing
        expr: |
          max without (instance) (weft_destination_depth{kind="queue", name=~"(?i)(.*[._-])?DLQ([._-].*)?"})
          > (
            max without (instance) (weft_destination_depth offset 10m)
            or 0 * max without (instance) (weft_destination_oldest_age_seconds < 600)
          )
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.name }} of {{ $labels.job }} has grown to {{ $value }} dead letters"
          description: Read them with weft browse --json. Once the cause is mended, weft move sends them back.

      - alert: WeftQueueWithoutConsumers
        expr: |
          max without (instance) (weft_destination_depth{kind="queue", name!~"(?i)(.*[._-])?(DLQ|ExpiryQueue)([._-].*)?"}) > 0
          and max without (instance) (weft_destination_consumers) == 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} messages wait in {{ $labels.name }} of {{ $labels.job }}, which has no consumer"
          description: Check the application that reads this queue.

      - alert: WeftSubscriberBehind
        expr: max by (job, topic, client_id) (weft_subscriber_behind) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "A subscriber to {{ $labels.topic }} of {{ $labels.job }} stays behind"
          description: weft top shows where it runs. The topic's policy decides whether it loses messages or holds back the publishers.

      - alert: WeftLoginsFailing
        expr: increase(weft_logins_failed_total[10m]) > 10
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} has refused more than ten logins in ten minutes"
          description: The audit log says whose, and from where.

  - name: weft-replicas
    rules:
      - alert: WeftNoLeader
        expr: max by (job) (weft_replica_leader) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} has no leader"
          description: No client is served until a majority of the replicas are up and reach each other.

      # Only the leader's word counts: a replica that is cut off finds all the others silent.
      - alert: WeftReplicaDown
        expr: max by (job, name) (weft_replica_silent and on (job, instance) weft_replica_self{role="leader"} == 1) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The leader of {{ $labels.job }} does not hear from the replica {{ $labels.name }}"
          description: The group survives one failure fewer. Start the replica, or mend its network.

      - alert: WeftReplicaBehind
        expr: max by (job, name) (weft_replica_behind == 1 or weft_replica_self{role="joining"} == 1)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The replica {{ $labels.name }} of {{ $labels.job }} does not catch up"
          description: Its disk may be full or slow, or its network. The leader's log may say which.
