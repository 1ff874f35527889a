suite: sessions
file: sessions.sql
params: {first_day: 2024-01-01, last_day: 2024-01-02}
tables:
  analytics.events_*:
    schema: events.schema.json
    defaults: {user_pseudo_id: u1, event_name: page_view, device: {category: mobile}}

x-first: &first {key: ga_session_id, value: {int_value: 1}}
x-second: &second {key: ga_session_id, value: {int_value: 2}}
x-home: &home {key: page_location, value: {string_value: /home}}
x-cart: &cart {key: page_location, value: {string_value: /cart}}

cases:
  - name: a session spans midnight
    given:
      analytics.events_20240101:
        - {event_timestamp: 1704153590000000, event_params: [*first, *home]}
      analytics.events_20240102:
        - {event_timestamp: 1704153630000000, event_params: [*first, *cart], device: {language: de}}
        - {event_timestamp: 1704153650000000, event_params: [*cart, *first], event_name: purchase, device: {category: tablet}}
    compare: {unordered: [kinds]}
    expect:
      - {user_pseudo_id: u1, session_id: 1, device: mobile, seconds: 60, pages: [/home, /cart], kinds: [purchase, page_view]}

  - name: reads only the chosen days
    given:
      analytics.events_*:
        - {_TABLE_SUFFIX: "20231231", user_pseudo_id: early, event_timestamp: 1, event_params: [*first]}
        - {_TABLE_SUFFIX: "20240102", user_pseudo_id: inside, event_timestamp: 2, event_params: [*first]}
        - {_TABLE_SUFFIX: "20240103", user_pseudo_id: late, event_timestamp: 3, event_params: [*first]}
    compare: {only: [user_pseudo_id, pages]}
    expect: [{user_pseudo_id: inside, pages: []}]

  - name: an event without a session is left out
    given:
      analytics.events_20240101: [{event_timestamp: 1, event_params: [*home]}, {event_timestamp: 2, event_params: []}]
    expect: []

  - name: the longest session comes first
    given:
      analytics.events_20240101:
        - {user_pseudo_id: u2, event_timestamp: 0, event_params: [*first]}
        - {event_timestamp: 0, event_params: [*first]}
        - {event_timestamp: 1000000, event_params: [*second]}
        - {event_timestamp: 9000000, event_params: [*second]}
    compare: {ordered: true, only: [user_pseudo_id, session_id, seconds]}
    expect:
      - {user_pseudo_id: u1, session_id: 2, seconds: 8}
      - {user_pseudo_id: u1, session_id: 1, seconds: 0}
      - {user_pseudo_id: u2, session_id: 1, seconds: 0}
