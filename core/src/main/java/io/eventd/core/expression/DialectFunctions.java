package io.eventd.core.expression;

import static java.util.stream.Collectors.toUnmodifiableMap;

import io.eventd.core.NameSuggester;
import io.eventd.core.aggregate.AggregateFunctions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Explains the functions of Flink SQL, ksqlDB, PostgreSQL and similar dialects that eventd does not have. They are
 * listed even if they have no equivalent, because a suggestion by edit distance would name an unrelated function.
 */
final class DialectFunctions {
    /** Each line has function names, an arrow, and the advice for them. A backslash continues a line. */
    private static final String ADVICE_TABLE = """
            now current_timestamp current_date current_time localtime localtimestamp proctime sysdate getdate \
            clock_timestamp current_row_timestamp => a replay must produce the same results; use _timestamp or _time
            rand random rand_integer uuid gen_random_uuid => a replay must produce the same results; use md5(id)
            unix_timestamp to_unixtime => write extract(epoch from t) for seconds, or epoch_ms(t) for milliseconds
            unix_millis epoch_millis => write epoch_ms(t)
            from_unixtime => write to_timestamp(n) for a time, or date_format(n, 'yyyy-MM-dd HH:mm:ss') for text
            timestamp => write cast(x as timestamp)
            to_char format_timestamp format_date format_time timestamptostring datetostring strftime \
            => write date_format(t, 'yyyy-MM-dd HH:mm:ss', zone)
            dayname monthname => write date_format(t, 'EEEE') or date_format(t, 'MMMM')
            parse_timestamp stringtotimestamp str_to_date strptime => write to_timestamp(s, 'yyyy-MM-dd HH:mm:ss', zone)
            parse_date stringtodate => write to_date(s, 'yyyy-MM-dd', zone)
            make_date make_timestamp make_timestamptz => write to_date(concat(y, '-', m, '-', d), 'yyyy-M-d')
            datediff date_diff timestamp_diff timediff age months_between => write timestampdiff(day, earlier, later)
            dateadd date_add timeadd timestamp_add add_months make_interval \
            => write t + n * interval '1' day, or timestampadd(day, n, t)
            datesub date_sub timesub timestampsub timestamp_sub => write t - n * interval '1' day
            datetrunc timestamp_trunc => write date_trunc('hour', t)
            date_bin time_bucket => write floor(epoch_ms(t) / 300000) * 300000, or set the metric's window
            last_day => write date_trunc('month', t) + interval '1' month - interval '1' day
            datepart => write extract(hour from t)
            weekofyear => write week(t)
            weekday => write extract(isodow from t), which is 1 for Monday
            convert_tz timezone from_utc_timestamp to_utc_timestamp \
            => a time is an instant, so give the zone to the function that reads it, as in hour(t, 'Europe/Paris')
            tumble hop session cumulate tumble_start tumble_end hop_start hop_end => set the metric's window
            lcase => write lower(s)
            ucase => write upper(s)
            len => write length(s)
            strpos instr locate charindex => write position(part in s)
            contains => write position(part in s) > 0 for text, or array_contains(a, x) for an array
            btrim => write trim(s)
            ltrim => write regexp_replace(s, '^ +', '')
            rtrim => write regexp_replace(s, ' +$', '')
            lpad => write right('00000' || s, 5)
            rpad => write left(s || '     ', 5)
            initcap => write upper(left(s, 1)) || lower(substring(s, 2)) for one word
            concat_ws format printf => write concat(a, '-', b)
            overlay => write left(s, n) || t || substring(s, m)
            translate => write replace(s, 'from', to)
            split_index => write split_part(s, ',', n), where n counts from 1
            substring_index => write split_part(s, ',', n) for one part
            string_to_array regexp_split_to_array => write split(s, ',')
            regexp regexp_matches regexp_contains rlike => write regexp_like(s, 'pattern')
            regexp_match regexp_substr parse_url url_extract_host url_extract_path url_extract_parameter \
            => write regexp_extract(s, 'pattern', group)
            to_number => write cast(s as decimal)
            is_digit is_decimal is_alpha => write regexp_like(s, '^[0-9]+$')
            sha sha1 sha2 sha224 sha384 sha512 digest hash hash_code crc32 => the hash functions are sha256(s) and md5(s)
            log => its base differs between dialects; write ln(x), log10(x) or ln(x) / ln(base)
            log2 => write ln(x) / ln(2)
            cbrt => write power(x, 1 / 3)
            square => write power(x, 2)
            div => write trunc(a / b)
            pi => write 3.141592653589793
            width_bucket => write floor(x / width)
            iif iff => write if(condition, a, b)
            isnull => write x is null, or coalesce(x, fallback)
            nvl2 decode => write case when ... then ... else ... end
            array_length array_size size json_array_length jsonb_array_length => write cardinality(a)
            any some json_array_contains arraycontains array_position => write array_contains(a, x)
            array => write split('a,b', ','), or x in ('a', 'b')
            element element_at => write a[0], where the index counts from 0
            unnest explode flatten json_array_elements jsonb_array_elements => add a stream with unnest: {item: items}
            extractjsonfield get_json_object json_extract_scalar json_extract_path_text jsonb_extract_path_text \
            => write json_value(x, '$.a[0]')
            json_extract json_extract_path jsonb_extract_path jsonb_path_query => write json_query(x, '$.a')
            json_exists => write json_query(x, '$.a') is not null
            from_json try_parse_json => write parse_json(s)
            first_value earliest_by_offset earliest any_value arbitrary => write first(x)
            last_value latest_by_offset latest => write last(x)
            arg_max argmax => write max_by(x, y)
            arg_min argmin => write min_by(x, y)
            percentile_cont percentile_disc approx_percentile percentile_approx quantile approx_quantile \
            => write percentile(x, 0.99)
            approx_distinct uniq => write approx_count_distinct(x)
            mean average => write avg(x)
            std stdev stddev_sample => write stddev(x)
            every => write bool_and(condition)
            countif => write count_if(condition)
            sum_if sumif => write sum(x) filter (where condition)
            collect collect_list collect_set array_agg string_agg listagg group_concat \
            => recent(x, n) gives the last n distinct values
            topk topkdistinct mode histogram rank dense_rank => group by the value and set the metric's top
            lead => write lag(x) in the later row, or join the stream with itself
            corr correlation covar_pop covar_samp => write avg(x * y) - avg(x) * avg(y) for the covariance
            sin cos tan cot asin acos atan atan2 sinh cosh tanh degrees radians gcd lcm factorial bin hex unhex e \
            ntile nth_value cume_dist percent_rank bit_and bit_or bit_xor ascii chr repeat reverse encode \
            to_base64 from_base64 octet_length bit_length mask elt field slice map row time array_join array_to_string \
            array_distinct array_max array_min array_sort array_concat array_remove map_keys map_values json_object \
            json_array json_keys json_string to_json regexp_count regexp_extract_all geo_distance \
            => it has no equivalent
            """;

    private static final Map<String, String> ADVICE_BY_NAME = ADVICE_TABLE
            .lines()
            .map(line -> line.split(" => ", 2))
            .flatMap(columns -> Stream.of(columns[0].split(" ")).map(name -> Map.entry(name, columns[1])))
            .collect(toUnmodifiableMap(Map.Entry::getKey, Map.Entry::getValue));

    private DialectFunctions() {}

    /** Returns the complete error message for a function of another dialect. */
    static Optional<String> findAdvice(String name) {
        return Optional.ofNullable(ADVICE_BY_NAME.get(name)).map(advice -> "there is no " + name + "(); " + advice);
    }

    static String describeUnknownFunction(String name) {
        List<String> names = Stream.concat(AggregateFunctions.names().stream(), ScalarFunctions.names().stream())
                .toList();
        return findAdvice(name)
                .orElseGet(() -> "unknown function " + name + "; "
                        + NameSuggester.findClosestName(name, names)
                                .map(closestName -> "did you mean " + closestName + "?")
                                .orElse(
                                        "docs/expressions.md lists the functions, and a plugin's jar belongs in plugins/ or on EVENTD_PLUGINS."
                                                + " A field with ( in its name needs double quotes"));
    }
}
