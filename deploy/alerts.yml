# Prometheus alerts for the ledgers of one log, scraped as the job "rollbook".
groups:
  - name: rollbook
    rules:
      - alert: RollbookDown
        expr: up{job="rollbook"} == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} does not answer. If it refused to start, its last line says why." }

      - alert: RollbookNotReady
        expr: rollbook_ready == 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} takes no commands; /readyz says why." }

      - alert: RollbookNoWriter
        expr: sum by (job) (rollbook_writer) == 0
        for: 30s
        labels: { severity: page }
        annotations: { summary: No process writes the log. }

      - alert: RollbookStreamDamaged
        expr: rollbook_stream_damaged == 1
        labels: { severity: page }
        annotations: { summary: "The stream has lost a block. Run rollbook restore while the tiles are whole." }

      - alert: RollbookStreamFailing
        expr: increase(rollbook_stream_failures_total[15m]) > 10
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.instance }} keeps losing the stream." }

      # An idle log needs no new checkpoint, so age alone means nothing.
      - alert: RollbookCheckpointStuck
        expr: rollbook_checkpoint_age_seconds > 30 and rollbook_checkpoint_lag_entries > 0
        for: 1m
        labels: { severity: page }
        annotations: { summary: "{{ $labels.instance }} has entries that no checkpoint covers." }

      - alert: RollbookDiskLow
        expr: rollbook_disk_free_bytes < 2 * 2^30 or predict_linear(rollbook_disk_free_bytes[6h], 3 * 86400) < 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: "The disk of {{ $labels.instance }} is nearly full, or will be within three days." }

      - alert: RollbookBeaconStale
        expr: rollbook_beacon_age_seconds > 30
        for: 1m
        labels: { severity: page }
        annotations: { summary: "No fresh drand beacon reaches {{ $labels.instance }}, so no sealed game can start." }

      - alert: RollbookNoQuorum
        expr: increase(rollbook_witness_quorums_total{met="false"}[5m]) > 10 and ignoring (met) rollbook_quorum_lag_entries > 0
        for: 5m
        labels: { severity: page }
        annotations: { summary: "Too few witnesses cosign, so new games are not graded proven." }

      - alert: RollbookWitnessBehind
        expr: rollbook_witness_cosigned_size < ignoring (witness) group_left () rollbook_log_size offset 10m and ignoring (witness) rollbook_writer == 1
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: "The witness {{ $labels.witness }} is more than ten minutes behind." }

      - alert: RollbookOverloaded
        expr: rate(rollbook_refusals_total{code="overloaded"}[5m]) > 0 or rate(rollbook_api_refusals_total{code="overloaded"}[5m]) > 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.instance }} turns game servers away." }

      - alert: RollbookQueueLong
        expr: avg_over_time(rollbook_queue_depth[5m]) > 10000
        labels: { severity: ticket }
        annotations: { summary: "{{ $labels.instance }} is near the most that it can take." }

      - alert: RollbookSlowWrites
        expr: histogram_quantile(0.99, rate(rollbook_block_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: { severity: ticket }
        annotations: { summary: The stream is slow to acknowledge. Look at the disks of NATS. }

      - alert: RollbookProjectorBehind
        expr: min by (job) (min_over_time(rollbook_projector_lag_entries[15m])) > 100000 or increase(rollbook_projector_failures_total[15m]) > 5
        labels: { severity: ticket }
        annotations: { summary: Search and statistics are behind the log. Play is not affected. }
